FROM python:3.12-slim AS app

# LightGBM needs OpenMP.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*

COPY . /src
RUN pip install --no-cache-dir --constraint /src/requirements.txt "/src[study]" \
    && rm -rf /src \
    && useradd --create-home --uid 10001 planner

USER planner
WORKDIR /home/planner
ENV NUMBA_CACHE_DIR=/home/planner/.cache/numba
ENV FSOCORE_HOME=/home/planner/data
# Compile the kernels into the image.
RUN mkdir "$FSOCORE_HOME" && python -m fsocore.ml.planner_forest && python -m fsocore.underwater.simulation

EXPOSE 8501
HEALTHCHECK --interval=30s --timeout=5s --start-period=15s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8501/_stcore/health', timeout=4)"]
ENTRYPOINT ["fsocore"]
CMD ["app", "--address", "0.0.0.0", "--port", "8501"]

# For a team: nginx asks for a password over TLS, and the dashboard itself stays on loopback. See docs/deploy.md.
FROM app AS team
USER root
RUN apt-get update && apt-get install -y --no-install-recommends nginx && rm -rf /var/lib/apt/lists/*
COPY deploy /opt/fsocore
USER planner
EXPOSE 8443
ENTRYPOINT ["bash", "/opt/fsocore/team-server.sh"]
CMD ["/run/secrets/fsocore"]

# The last stage is what a plain `docker build` makes.
FROM app
