from hyperea.graphs import open_dataset


def load_pair(name, **options):
    dataset = open_dataset(name)
    return dataset.read_pair((dataset.read_graph(1), dataset.read_graph(2)), **options)


def summarize_pair(pair):
    return (
        pair.source.fingerprint,
        pair.target.fingerprint,
        [links.tolist() for links in vars(pair.links).values()],
    )
