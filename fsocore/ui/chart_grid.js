const GRID_LINES = "rgba(128, 128, 128, 0.22)";

function element(tag, className, parent) {
  return parent.appendChild(Object.assign(document.createElement(tag), { className }));
}

function loadPlotly(script) {
  return (window.plotlyLoaded ??= new Promise((onload, onerror) => {
    Object.assign(element("script", "", document.head), { src: script, onload, onerror });
  }));
}

// Plotly's own legend lays the whole chart out a second time.
function drawKey(key, traces) {
  key.replaceChildren();
  for (const { name, showlegend, fillcolor, line, marker } of traces) {
    if (showlegend === false) continue;
    const entry = element("span", "", key);
    const stroke = line ?? (marker.symbol && marker.line);
    const dash = { dash: "dashed", dot: "dotted" }[stroke?.dash] ?? "solid";
    const swatch =
      fillcolor || (!stroke && !marker.size) ? { height: "0.8em", background: fillcolor ?? marker.color }
      : stroke ? { borderTop: `${Math.max(2, stroke.width)}px ${dash} ${stroke.color}` }
      : { width: "0.8em", height: "0.8em", borderRadius: "50%", background: marker.color };
    Object.assign(element("i", "", entry).style, swatch);
    entry.append(name);
  }
}

function savePicture(plot) {
  const { data, layout } = JSON.parse(plot.parentElement.spec);
  const margin = { ...layout.margin, t: 50, autoexpand: true };
  const title = { text: plot.parentElement.firstChild.innerHTML };
  const whole = { data, layout: { ...layout, title, margin, template: plot.layout.template, showlegend: true } };
  Plotly.downloadImage(whole, { width: 900, height: 560, scale: 2, filename: layout.title.text });
}

// Read once for all charts: each reading after a change makes the browser lay the page out again.
function look(grid) {
  const style = getComputedStyle(grid);
  const font = { color: style.color, family: style.fontFamily, size: 13 };
  return { font, paper: style.getPropertyValue("--st-background-color"), width: grid.firstChild.clientWidth };
}

function draw(figure, { font, paper, width }) {
  const [caption, key, plot] = figure.children;
  const state = [figure.spec, paper, width].join();
  if (!width || state === figure.drawn) return;
  figure.drawn = state;

  const { data, layout } = JSON.parse(figure.spec);
  const axis = { gridcolor: GRID_LINES, linecolor: GRID_LINES };
  const hoverlabel = { bgcolor: paper, font };
  const template = { layout: { font, hoverlabel, paper_bgcolor: paper, plot_bgcolor: paper, xaxis: axis, yaxis: axis } };
  plot.config ??= {
    displaylogo: false,
    ...(layout.meta?.isMap && { scrollZoom: true }),
    modeBarButtons: [[{ name: "Save as a picture", icon: Plotly.Icons.camera, click: savePicture }, "autoScale2d"]],
  };
  plot.style.height = `${layout.height}px`;
  Plotly.react(plot, data, { ...layout, template, width, title: {}, showlegend: false }, plot.config);
  if (layout.meta?.isMap && !plot.listens) {
    plot.listens = true;
    plot.on("plotly_click", ({ points }) => figure.parentElement.pick(points[0].customdata));
  }
  caption.textContent = layout.title.text;
  drawKey(key, data);
}

export default async function ({ data, parentElement, setTriggerValue }) {
  const grid = parentElement.querySelector(".chart-grid") ?? element("div", "chart-grid", parentElement);
  grid.pick = (value) => setTriggerValue("picked", value);
  const [script, ...specs] = data;
  specs.forEach((spec, index) => {
    const figure = grid.children[index] ?? element("figure", "", grid);
    if (!figure.spec) {
      element("figcaption", "", figure);
      element("div", "chart-key", figure);
      element("div", "chart-plot", figure).style.height = `${JSON.parse(spec).layout.height}px`;
    }
    figure.spec = spec;
  });
  while (grid.children.length > specs.length) grid.lastChild.remove();
  await loadPlotly(script);
  const drawAll = () => {
    const shared = look(grid);
    for (const figure of grid.children) draw(figure, shared);
  };
  if (!grid.watchers) {
    grid.watchers = [new ResizeObserver(drawAll), new MutationObserver(drawAll)];
    grid.watchers[0].observe(grid);
    // A change of theme shows as a new class on the app.
    grid.watchers[1].observe(grid.closest(".stApp"), { attributeFilter: ["class"] });
  }
  // After the next frame, so that the numbers never wait for the charts.
  requestAnimationFrame(() => setTimeout(drawAll));
}
