"""Numbers in words, with signs and with magnitudes."""

import time

import pytest
from babel.numbers import format_compact_decimal
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from termloom_data.text.languages import Languages
from termloom_data.text.numbers import number_damage

SAME = [
    ("3 plans", "ze tří tarifů", "cs"), ("3 steps", "v troch krokoch", "sk"), ("3 steps", "þriggja skrefa", "is"),
    ("3 steps", "v treh korakih", "sl"), ("3 steps", "tre trinn", "nb"), ("3 steps", "из трёх шагов", "ru"),
    ("2 devices", "két eszköz", "hu"), ("25 days", "do dvaceti pěti dnů", "cs"), ("3 ways", "세 가지 방법", "ko"),
    ("8-digit code", "achtstelliger Code", "de"), ("3 times", "dreimal", "de"), ("1 time", "einmal", "de"),
    ("2-factor", "двухфакторная", "ru"), ("8-digit", "osmimístný", "cs"), ("8-digit", "восьмизначний", "uk"),
    ("18 days", "十八天", "zh"), ("100 days", "hundert Tage", "de"), ("the 3rd try", "der dritte Versuch", "de"),
    ("70 days", "septante jours", "fr"), ("120 days", "cent vingt jours", "fr"),
    ("on 2020-03-05", "5 марта 2020", "ru"), ("on 2020-03-05", "5 mar 2020", "es"), ("in March", "3月", "zh"),
    ("-5 °C", "−5 °C", "de"), ("-5 °C", "minus 5 Grad", "de"), ("-5 °C", "minus fünf Grad", "de"),
    ("-5 °C", "零下5度", "zh"), ("set to -1", "设为-1", "zh"), ("-$5.50", "-5,50 $", "de"),
    ("5-10 days", "5 bis 10 Tage", "de"), ("5 to 10", "5 -10", "de"), ("40% to 50%", "40 %-50 %", "fr"),
    ("ages 5 to 10", "5岁-10岁", "zh"), ("- 5 files", "• 5 Dateien", "de"), ("- 5 files", "-5 Dateien", "de"),
    ("COVID-19", "COVID 19", "de"), ("COVID-19", "COVID -19", "de"), ("{name}-5", "{name} 5", "de"),
    ("1-5, 5 and -5", "5, -5 und 1 bis 5", "de"),
    ("5 million", "500万", "zh"), ("5 million", "500萬", "zh"), ("5 million", "5百万", "zh"),
    ("5 million", "5 Mio.", "de"), ("5 million", "5 000 000", "fr"), ("5 million", "fünf Millionen", "de"),
    ("5 million", "5 miljoonaan", "fi"), ("5 million", "500만 명", "ko"), ("5 million", "50 लाख", "hi"),
    ("5 million", "5 milioni", "co"), ("a million", "100万", "zh"), ("<b>5</b> million", "<b>500</b>万", "zh"),
    ("1.7 billion", "1700 millones", "es"), ("1.7 billion", "1,7 mil millones", "es"),
    ("1.7 billion", "17亿", "zh"), ("$1.7bn", "1,7 млрд $", "ru"), ("2 billion", "2 mil milhões", "pt"),
    ("120 million", "1億2000万", "ja"), ("35,000", "3万5千", "ja"), ("5 to 10 million", "500万至1000万", "zh"),
    ("10K users", "10.000 Nutzer", "de"), ("5 km", "5千米", "zh"), ("5 m", "5 mètres", "fr"),
    ("5 mm", "5 millimètres", "fr"), ("Article 5", "제5조", "ko"), ("5 miles", "5 mil", "cs"),
]  # fmt: skip
DIFFERENT = [
    ("Wait 8 days", "Achtung: Tage warten", "de", ["8"], []), ("2 days", "ohne Zweifel", "de", ["2"], []),
    ("1 day", "Einstellungen", "de", ["1"], []), ("8 days", "achtzehn Tage", "de", ["8"], []),
    ("8 days", "dix-huit jours", "fr", ["8"], []), ("8 days", "十八天", "zh", ["8"], []),
    ("100 days", "стоимость дней", "ru", ["100"], []), ("2 days", "이메일", "ko", ["2"], []),
    ("the tenant", "10 Mieter", "de", [], ["10"]), ("several days", "7 Tage", "de", [], ["7"]),
    ("3 days", "días en el mar", "es", ["3"], []), ("5 days", "mais des jours", "fr", ["5"], []),
    ("You may wait", "5 Tage warten", "de", [], ["5"]), ("3 days in March", "Tage im März", "de", ["3"], []),
    ("is -5", "ist 5", "de", ["-5"], ["5"]), ("is 5", "ist −5", "de", ["5"], ["−5"]),
    ("is 1", "值为-1", "zh", ["1"], ["-1"]), ("is -5", "ist fünf", "de", ["-5"], []),
    ("5 million", "5万", "zh", ["5 million"], ["5万"]), ("5 million", "5 Nutzer", "de", ["5 million"], ["5"]),
    ("2 billion", "2 Billionen", "de", ["2 billion"], ["2 Billionen"]),
    ("1 million", "2 Millionen", "de", ["1 million"], ["2 Millionen"]),
    ("130 million", "1億2000万", "ja", ["130 million"], ["1億2000万"]),
]  # fmt: skip


@pytest.mark.parametrize(("english", "other", "language"), SAME)
def test_the_same_number_in_another_form(english, other, language):
    assert number_damage(english, other, Languages.of("en", language)) == ([], [])
    assert number_damage(other, english, Languages.of(language, "en")) == ([], [])


@pytest.mark.parametrize(("english", "other", "language", "lost", "added"), DIFFERENT)
def test_another_number_that_looks_the_same(english, other, language, lost, added):
    assert number_damage(english, other, Languages.of("en", language)) == (lost, added)


@seed(0)
@settings(max_examples=150, deadline=None)
@given(
    st.integers(-999, 999).filter(bool),
    st.integers(4, 10),
    st.sampled_from(["de", "es", "fr", "ru", "pl", "tr", "hi", "zh", "ja", "ko", "th"]),
)
def test_a_magnitude_keeps_its_value_and_its_sign(digits, power, language):
    value, languages = digits * 10**power, Languages.of("en", language)
    written = format_compact_decimal(value, format_type="long", locale=language, fraction_digits=3)
    for other in (value, -value, 10 * value):
        english = format_compact_decimal(other, format_type="long", locale="en", fraction_digits=3)
        assert any(number_damage(f"x {english} x", f"x {written} x", languages)) == (other != value)


@seed(0)
@settings(max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*"0157 .,-−$%万千m٣", " million", "<b>", "one"]), max_size=14).map("".join))
def test_any_text_has_its_own_numbers(text):
    assert number_damage(text, f"{text} <i>", Languages.of("sw", "scn")) == ([], [])
    for numbers in number_damage(text, "", Languages.of("ja", "en")):
        assert all(number in text for number in numbers)


@pytest.mark.parametrize(
    ("source", "target"),
    [("item {} is here", "Punkt {} ist da"), ("{} million or", "-{} Mio. oder"), ("up by {}% now", "um %{} mehr")],
)
def test_time_grows_in_step_with_the_text(source, target):
    def seconds(count):
        texts = "; ".join(map(source.format, range(count))), "; ".join(map(target.format, range(count, 0, -1)))
        start = time.process_time()
        number_damage(*texts, Languages.of("en", "de"))
        return time.process_time() - start

    seconds(100)  # Loads the languages.
    assert seconds(5000) < 25 * seconds(500)
