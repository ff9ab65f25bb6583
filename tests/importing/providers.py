"""National archives' layouts, each with the same three hours: clear, 300 m of fog, and 4 km of rain.

They start at 22:00 UTC on 15 January 2020, so the last is midnight.
"""

import io
import zipfile

METRES = (20_000, 300, 4000)
STAMPS = ("2020011522", "2020011523", "2020011600")


def zipped(**files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in files.items():
            archive.writestr(name.replace("__", "."), content)
    return stream.getvalue()


KNMI = """\
BRON: KONINKLIJK NEDERLANDS METEOROLOGISCH INSTITUUT (KNMI)
# STN         LON(east)   LAT(north)  ALT(m)      NAME
# 260         5.180       52.100      1.90        De Bilt
# HH        : tijd (HH=uur, UT. Uurvak 05 loopt van 04.00 UT tot 5.00 UT
# VV        : Horizontaal zicht (0=minder dan 100m, 1=100-200m, 2=200-300m,..., 56=6-7km)
# RH        : Uursom van de neerslag (in 0.1 mm) (-1 voor <0.05 mm)

# STN,YYYYMMDD,   HH,   DD,   FH,   FF,    T,   DR,   RH,    P,   VV,    U,   WW,   IX,    M,    R

  260,20200115,   22,  200,   30,   30,   55,    0,   -1,10130,   70,   90,     ,    5,    0,    0
  260,20200115,   23,  200,   30,   30,   55,    0,    0,10130,    3,   90,   33,    7,    1,    0
  260,20200115,   24,  200,   30,   30,   55,   10,  120,10130,   40,   90,   61,    7,    0,    1
"""
DWD_HOURS = (
    "STATIONS_ID;MESS_DATUM;QN_8;V_VV_I;V_VV;eor\n"
    + "".join(f"        691;{at};    3;   I;{metres:6};eor\n" for at, metres in zip(STAMPS, METRES, strict=True))
    + "        691;2020011601;    3;-999;  -999;eor\n"
)
DWD_PLACES = """\
Stations_id;Stationshoehe;Geogr.Breite;Geogr.Laenge;von_datum;bis_datum;Stationsname
   691;    7.00; 53.0833;  8.7833;18900101;19781231;Bremen
   691;    4.10; 53.0450;  8.7979;19790101;        ;Bremen
"""
DWD = zipped(
    produkt_vv_stunde__txt=DWD_HOURS,
    Metadaten_Geographie__txt=DWD_PLACES,
    Metadaten_Geraete__txt="Stations_ID;Stationsname;Geberhoehe ueber Grund [m];Von_Datum\n691;Bremen;2;19790101\n",
    Metadaten_Fehldaten__html="<html>",
)
SYNOP = "numer_sta;date;pmer;dd;ff;t;td;u;vv;ww;w1;ht_neige;rr1;rr3;\n" + "".join(
    f"07149;{at}0000;101300;200;3.000000;278.650000;277.150000;90;{metres}.000000;{code};mq;mq;{mm};mq;\n"
    for at, metres, code, mm in zip(STAMPS, METRES, (2, 45, 61), ("-0.100000", "mq", "12.000000"), strict=True)
)
FRENCH_HOURLY = "NUM_POSTE;NOM_USUEL;LAT;LON;ALTI;AAAAMMJJHH;RR1;QRR1;FF;T;U;PMER;VV;QVV;WW\n" + "".join(
    f"91027002;ORLY;48.718;2.397;86;{at};{mm};1;3.0;5.5;90;1013.0;{metres};1;{code}\n"
    for at, metres, code, mm in zip(STAMPS, METRES, (0, 45, 61), (0, 0, 12), strict=True)
)


def _rp5(title, clock, words):
    head = (
        f'# {title}, WMO_ID=27612,selection from 15.01.2020 till 16.01.2020, all days\n# Encoding: UTF-8\n#\n"{clock}"'
    )
    rows = zip(("03", "02", "01"), reversed(words), ("4.0", "0.3", "20.0"), strict=True)
    return f'{head};"T";"Po";"P";"U";"DD";"Ff";"WW";"W1";"VV";"Td";"RRR";"tR"\n' + "".join(
        f'"16.01.2020 {hour}:00";"5.5";"745.0";"759.8";"90";"Calm, no wind";"3";"{now}";"";"{km}";"4.0";"1.0";"12";\n'
        for hour, now, km in rows
    )


RP5 = _rp5(
    "Weather station Moscow, Russia",
    "Local time in Moscow",
    ("Rain during the preceding hour but not at the time of observation. ", "Fog, sky invisible. ", "Rain, slight. "),
)
RP5_RUSSIAN = _rp5("Метеостанция Москва", "Местное время в Москве", (" ", "Туман, неба не видно. ", "Дождь слабый. "))


def visual_crossing(temperature, dew_point, km_per_unit, mm_per_unit):
    head = "name,datetime,temp,feelslike,dew,humidity,precip,precipprob,preciptype,snow,snowdepth,windspeed,"
    rows = zip(("15T22", "15T23", "16T00"), METRES, (0, 0, 12), ("Clear", "Fog", '"Rain, Overcast"'), strict=True)
    return f"{head}sealevelpressure,visibility,conditions,icon,stations\n" + "".join(
        f'"Leeds, UK",2020-01-{at}:00:00,{temperature},1,{dew_point},90,{mm / mm_per_unit},0,,0,0,7,1013,'
        f'{metres / 1000 / km_per_unit:.4f},{words},cloudy,"EGNM,03344"\n'
        for at, metres, mm, words in rows
    )


TMY3 = (
    '725090,"BOSTON LOGAN",MA,-5.0,42.367,-71.017,6\n'
    "Date (MM/DD/YYYY),Time (HH:MM),Dry-bulb (C),RHum (%),Hvis (m),Hvis source,CeilHgt (m),Lprecip depth (mm),"
    "Lprecip quantity (hr),PresWth (METAR code)\n"
    "01/31/1976,23:00,5.5,90,20000,A,77777,0,1,00\n"
    "01/31/1976,24:00,5.5,90,300,A,30,0,1,45\n"
    "02/01/2002,01:00,5.5,90,4000,A,300,254,1,61\n"
    "02/01/2002,02:00,5.5,90,-9900,?,-9900,-9900,-9900,00\n"
)
AIRPORT_SENSOR = (
    "History file\nCREATEDATE\tLOCALDATE (BEIJING)\tSITE\tRVR_1A\tMOR_1A\tMOR_1M\tMOR_10A\tVIS1A\n"
    + "".join(
        f"2020-01-{utc}:00:00\t2020-01-16 {local}:00:00\tR06\t3000\t{metres}\t50\t9000\t8000\n"
        for utc, local, metres in zip(("15 22", "15 23", "16 00"), ("06", "07", "08"), METRES, strict=True)
    )
)
TEN_MINUTES = "DS_CODE,IT_DATETIME,MOR (m)\n" + "".join(
    f"260_A_a,20200115_{hour}0000_000000,{metres}\n" for hour, metres in zip((22, 23, 24), METRES, strict=True)
)
