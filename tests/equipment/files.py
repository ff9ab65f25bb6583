OURS = """
[terminals.acme-10g]
label = "Acme 10G"
source = "Data sheet, 2026"
price = 100
mtbf_h = 90000
wavelength_nm = 1550
power_dbm = 24
divergence_mrad = 1.5
tx_aperture_cm = 4
rx_aperture_cm = 20
rates = [{ rate_gbps = 10, sensitivity_dbm = -26 }, { rate_gbps = 1, sensitivity_dbm = -35 }]

[radios.acme-e]
source = "Data sheet, 2026"
price = 50
ghz = 73
power_dbm = 16
rates = [{ rate_gbps = 1, sensitivity_dbm = -68 }, { rate_gbps = 5, sensitivity_dbm = -58, backoff_db = 2 }]
dishes = [{ diameter_m = 0.3, gain_dbi = 43, price = 5 }, { diameter_m = 0.6, gain_dbi = 50, price = 9 }]
"""
