"""The same four hours in each archive's layout: clear, 400 m of fog, 2 km of dust, and 3 km of light rain.

They start at 12:00 UTC on 15 January 2020, at a station five hours behind UTC.
"""

HOURS = range(12, 16)
METRES = (10000, 400, 2000, 3000)
WORDS = ("", "FG", "DU", "-RA")
METARS = [
    f"KBOS 15{hour}00Z 00000KT {min(metres, 9999):04} {words} OVC010 05/04 Q1020".replace("  ", " ")
    for hour, metres, words in zip(HOURS, METRES, WORDS, strict=True)
]
_ROWS = list(zip(HOURS, METRES, WORDS, ("02", "45", "06", "61"), METARS, strict=True))


def _lines(head, row):
    return head + "".join(row(*values) + "\n" for values in _ROWS)


def _epw_row(hour, metres, words, *_):
    codes = {"FG": "999999099", "DU": "999999939", "-RA": "909999999"}.get(words, "999999999")
    fields = [2020, 1, 15, hour - 4, 60, "?9", 5, 4, 93, 101000, *[0] * 14, metres / 1000, 300, 0, codes]
    return ",".join(map(str, [*fields, 0, 0, 0, 88, 999, 999, 99]))


ARCHIVES = {
    "iem": _lines(
        "station,valid,tmpf,p01i,vsby,wxcodes,metar\n",
        lambda hour, metres, words, _, metar: (
            f"BOS,2020-01-15 {hour}:00,41,T,{metres / 1609:.2f},{words or 'M'},{metar}"
        ),
    ),
    "iem in local time": _lines(
        "#DEBUG: Format Typ -> comma\nstation,valid,vsby,metar\n",
        lambda hour, *rest: f"BOS,2020-01-15 {hour - 5:02}:00,M,{rest[-1]}",
    ),
    "isd": _lines(
        '"STATION","DATE","LATITUDE","LONGITUDE","REPORT_TYPE","WND","VIS","TMP","DEW","MW1"\n',
        lambda hour, metres, _, code, __: (
            f'"72509014739","2020-01-15T{hour}:00:00","42.36","-71.01","FM-12",'
            f'"999,9,C,0000,1","{metres:06},1,9,9","+0050,1","+0040,1","{code},1"'
        ),
    ),
    "isd, fixed width": _lines(
        "",
        lambda hour, metres, _, code, __: (
            f"00097250901473920200115{hour}004+42361-071010FM-12+000699999V020"
            f"9999C000019999999N{metres:06}199+00501+00401102001ADDMW1{code}1"
        ),
    ),
    "lcd in miles": _lines(
        "STATION,DATE,REPORT_TYPE,HourlyAltimeterSetting,HourlyPresentWeatherType,HourlyVisibility,REM\n"
        "72509014739,2020-01-14T23:59:00,SOD  ,,,,\n",
        lambda hour, metres, words, _, metar: (
            f"72509014739,2020-01-15T{hour - 5:02}:00:00,FM-15,30.12,"
            f"|{words} |,{metres / 1609.344:.3f}V,MET09001/15/20 {hour - 5:02}:00:02 METAR {metar}"
        ),
    ),
    "lcd in km": _lines(
        "STATION,DATE,REPORT_TYPE,HourlyStationPressure,HourlyPresentWeatherType,HourlyVisibility\n",
        lambda hour, metres, words, *_: (
            f"USW00014739,2020-01-15T{hour - 5:02}:00:00,FM-15,1019.3,{words and words + ':02'} ||,{metres / 1000}"
        ),
    ),
    "ghcnh": _lines(
        "Station_ID|Year|Month|Day|Hour|Minute|pres_wx_MW1|visibility|visibility_Quality_Code\n",
        lambda hour, metres, words, code, _: f"USW00014739|2020|01|15|{hour}|00|{words[-2:]}:{code}|{metres / 1000}|5",
    ),
    "metar lines": _lines("", lambda hour, *rest: f"20200115{hour}00 METAR {rest[-1]}="),
    "metar under its date": _lines("", lambda hour, *rest: f"2020/01/15 {hour}:00\n{rest[-1]}\n"),
    "metar wrapped": _lines(
        "# METAR reports\n",
        lambda hour, *rest: f"SA 15/01/2020 {hour}:00-> METAR {rest[-1][:20]}\n    {rest[-1][20:]}=",
    ),
    "metar after a comma": _lines("", lambda hour, *rest: f"KBOS,2020,01,15,{hour},00,METAR {rest[-1]}="),
    "metar in any column": _lines("Date,raw_text\n", lambda hour, *rest: f"2020-01-15,{rest[-1]}"),
    "epw": _lines(
        "LOCATION,Boston,MA,USA,AMY,725090,42.37,-71.02,-5.0,6\nDATA PERIODS,1,1,Data,Sunday,1/1,12/31\n", _epw_row
    ),
    "environment canada": _lines(
        '"Climate ID","Date/Time (LST)","Year","Month","Day","Time (LST)",'
        '"Visibility (km)","Visibility Flag","Weather"\n',
        lambda hour, metres, words, *_: (
            f'"61","2020-01-15 {hour - 5:02}:00","2020","01","15","{hour - 5:02}:00",'
            f'"{metres / 1000}","","{dict(zip(WORDS, ("NA", "Fog", "Blowing Dust", "Rain"), strict=True))[words]}"'
        ),
    ),
    "own table": _lines(
        "Roof sensor\n\nDay;Clock;Sichtweite [m];ww\n",
        lambda hour, metres, _, code, __: f"15.01.2020;{hour - 5}:00;{metres},0;{code}",
    ),
    "own table with offsets": _lines(
        "timestamp,vis_ft,weather\n",
        lambda hour, metres, words, *_: f"2020-01-15T{hour + 1}:00+01:00,{metres / 0.3048:.1f},{words}",
    ),
}
# These have no code for dust.
DUSTLESS = {
    "open-meteo": _lines(
        "latitude,longitude,elevation,utc_offset_seconds,timezone\n42.36,-71.01,6,-18000,America/New_York\n\n"
        "time,precipitation (mm),snowfall (cm),weather_code (wmo code),visibility (m)\n",
        lambda hour, metres, _, code, __: f"2020-01-15T{hour - 5:02}:00,0,0,{code.replace('06', '3')},{metres}",
    )
    + "\ntime,a,b,c,daylight_duration (s)\n2020-01-16,0,0,0,33000\n",
    "toa5": _lines(
        '"TOA5","Roof","CR1000"\n"TIMESTAMP","RECORD","MOR_Avg","WMO_code"\n"TS","RN","m",""\n"","","Avg","Smp"\n',
        lambda hour, metres, words, *_: (
            f'"2020-01-15 {hour - 5:02}:00:00",1,{metres},' + {"FG": "30", "DU": "4", "-RA": "61"}.get(words, "0")
        ),
    )
    + '"2020-01-15 11:00:00",1,"NAN",0\n',
}
