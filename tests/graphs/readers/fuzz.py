"""A mutation fuzzer for the readers. Any input must give a result or an `InputError`.

Run from the checkout: python -m tests.graphs.readers.fuzz {tables,rdf,links} SECONDS
"""

import logging
import random
import resource
import sys
import tempfile
import time
import traceback
from pathlib import Path

import hyperea
from hyperea.graphs import ReadLog, read_links

MEMORY_CAP_BYTES = 6 * 2**30
TURTLE = (
    '@prefix : <http://e/> .\n@base <http://b/> .\n:a :name "Ann"@en, """two\nlines""" ;\n'
    '  :age 3 ; :knows <b> {| :since "2020" |} .\n'
    '[] :p ( :x "y"^^:t ) .\n# comment\n:c :knows _:n, <../d> .\n'
)
ALIGNMENT = (
    '<rdf:RDF xmlns="http://knowledgeweb.semanticweb.org/heterogeneity/alignment#" '
    'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><Alignment><map><Cell>'
    '<entity1 rdf:resource="http://a/1"/><entity2 rdf:resource="http://b/1"/><relation>=</relation>'
    "<measure>0.9</measure></Cell></map></Alignment></rdf:RDF>"
)
SAMPLES = {
    "tables": [
        ("a.csv", 'id,name,address\nc1,Ann,"1 High St\nLeeds, UK"\nc2,"Bo ""B"" Yu",York\nc3,Zoë,\n'),
        ("a.csv", "sep=;\nExport\n\nname;born;total\nAnn;03/04/2020;1,5\nBo;1972-01-10;2\nTotal;;3,5\n"),
        ("a.csv", "name\nAnn\nBo\nCy\n"),
        ("a.tsv", 'head\trelation\ttail\ttime\na\tr\tb\t2020\nb\tr\tc\t2021\na\tname\t"A\\u00e9"@en\t\n'),
        ("a.txt", "a r b\nb r c\nc s a\n"),
    ],
    "rdf": [
        ("a.ttl", TURTLE),
        ("a.trig", "@prefix : <http://e/> .\n:g { :a :p :b . :b :name 'B' . }\n"),
        ("a.nt", '<http://a> <http://p> "x"@en .\n<http://a> <http://p> _:b .\n_:b <http://q> <c d> .\n'),
        ("a.nq", '<http://a> <http://p> "1"^^<http://t> <http://g> .\n<http://a> <http://p> <http://b> .\n'),
        ("a.jsonld", '{"@context": {"n": "http://e/n"}, "@id": "a", "n": ["Ann", {"@id": "http://e/b"}]}'),
        ("a.rdf", ALIGNMENT),
    ],
    "links": [
        ("l.csv", 'source,target,probability,decision\na,1,0.9,accept\n"\'=b",2,50%,reject\nc,3,,\n'),
        ("l.csv", '"","left","right"\n"1",a,1\n"2",b,2\n'),
        ("l.tsv", "a\t1\nb\t2\nc\t3\n"),
        (
            "l.sssom.tsv",
            "#curie_map:\n#  a: http://a/\n#  b: http://b/\nsubject_id\tpredicate_id\tobject_id\tconfidence\n"
            'a:1\tskos:exactMatch\t"b:1"\t0.9\na:2\tskos:broadMatch\tb:2\t1\n',
        ),
        ("l.nt", "<http://a/1> <http://www.w3.org/2002/07/owl#sameAs> <http://b/1> .\n"),
        ("l.rdf", ALIGNMENT),
    ],
}
TOKENS = [
    *(bytes([byte]) for byte in b"\0\t\n\r \x1a\"'#%,.:;<=>@[\\]^_{|}\x80\xe9\xff"),
    *(b'"""', b"\xef\xbb\xbf", b"\xff\xfe", b"\\uD800", b"id", b"1e999", b"\n\n", b"<<", b"&x;", b"-1"),
]


def mutate_bytes(content, rng):
    for _ in range(rng.choice((1, 1, 2, 4, 8))):
        start = rng.randrange(len(content) + 1)
        end = min(start + rng.choice((0, 1, 1, 3, 10, 1000)), len(content))
        copy_start = rng.randrange(len(content) + 1)
        copy = content[copy_start : copy_start + rng.randrange(40)]
        content = content[:start] + rng.choice((b"", rng.choice(TOKENS), copy, copy * 20)) + content[end:]
    return content


def read_mutation(group, seed, directory):
    """Read mutation number `seed` of a sample of `group`. Return whether it was accepted."""
    rng = random.Random(seed)
    name, content = rng.choice(SAMPLES[group])
    (path := Path(directory, name)).write_bytes(mutate_bytes(content.encode(), rng))
    try:
        if group != "links":
            repr(hyperea.read_graph(path))
        elif seed % 2:
            read_links(path, ReadLog())
        else:
            hyperea.evaluate(path, {"a": "1", "b": "2", "http://a/1": "http://b/1"})
    except hyperea.InputError:
        return False
    return True


def main(group, seconds):
    logging.disable()
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP_BYTES, MEMORY_CAP_BYTES))
    deadline, seed, locations = time.monotonic() + seconds, 0, set()
    with tempfile.TemporaryDirectory() as directory:
        while time.monotonic() < deadline:
            seed += 1
            try:
                read_mutation(group, seed, directory)
            except Exception as error:
                if (location := traceback.extract_tb(error.__traceback__)[-1][:2]) not in locations:
                    locations.add(location)
                    print(f"Seed {seed}:", traceback.format_exc(limit=-3), flush=True)
    print(f"{group}: {seed:,} inputs, {len(locations)} distinct crashes")
    return len(locations)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], float(sys.argv[2])))
