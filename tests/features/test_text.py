from hyperea.features.text import normalize_text
from hyperea.utils.arrays import to_strings


def test_normalization_removes_case_accents_and_punctuation():
    texts = to_strings(["  Straße,  ŁÓDŹ! ", "a - b_c", "東京", "हिन्दी", ""])
    assert normalize_text(texts).to_pylist() == ["strasse lodz", "a b c", "東京", "हिन्दी", ""]
