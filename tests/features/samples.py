from hyperea.utils.arrays import to_strings

SOURCES = to_strings(["Zürich Airport", "Lake Geneva", "Mount Pilatus", ""])


TARGETS = to_strings(["Aéroport de Zurich", "Geneva (lake)", "Pilatus\nmountain"])
