from hypothesis import strategies as st

texts = st.text(st.sampled_from("ab7é東 ,;'\"|<&\n"), min_size=1, max_size=8).map(lambda text: f"x{text}x")


ids = st.sampled_from(["nan", "NA", "007", "7", "1.10", "null", "a b", "é", "#1", "x,y"])


entity_rows = st.dictionaries(ids, st.tuples(texts, texts), min_size=1).map(
    lambda rows: [(key, *values) for key, values in rows.items()]
)


TRIPLES = [(f"e{index}", "near", f"e{index + 1}") for index in range(8)]


TSV = "".join("\t".join(row) + "\n" for row in TRIPLES)


NT = "".join(
    f"<http://x.example/{s}> <http://x.example/{p}> <http://x.example/{o}> .\n" for s, p, o in TRIPLES
)


def to_attribute_triples(rows):
    return {
        (key, column, value)
        for key, *values in rows
        for column, value in zip(("name", "town"), values, strict=True)
    }
