"""Made-up identifiers for `benchmarks.identifiers`. They are model-labelled.

In each sentence, braces mark the identifier. None of these was used to develop the rules.
"""

import random
from collections.abc import Callable

FIRST = (
    "Oluwaseun Marisol Dmitri Niamh Hamza Ingrid Tobias Keisha Rajesh Yuki Eilidh Callum Zainab"
    " Lorenzo Bronwyn Kwame Svetlana Thaddeus Meera Joaquin Grace Frank Rose Hunter Dawn Jack"
)
LAST = (
    "Adeyemi Wojcik Fitzgerald Nakamura Lindqvist Patel McAllister Delacroix Abernathy Nguyen"
    " Castellanos Haddad Brown Cook Petrov D'Souza Ashworth-Lyle Okonkwo Green Zimmermann"
)
PLACES = (
    "Aberystwyth,Nuneaton,Stoke-on-Trent,Milton Keynes,Tallahassee,Lagos,Bury St Edmunds,Hackney,"
    "Reading,Thurso,Port Talbot,Krakow,Upper Slaughter,Kalamazoo,Bangalore,Wigan,Leamington Spa"
)
ORGANISATIONS = (
    "Tesco,Rolls-Royce,Addenbrooke's Hospital,the University of Leeds,Deloitte,Greenfield Primary"
    " School,Network Rail,HSBC,Marks and Spencer,Oxfam,Hartwell Logistics,Camden Council,Boots"
)
MONTHS = "January February March April May June July August September October November December"
DAYS = {1: "first", 9: "ninth", 12: "twelfth", 22: "twenty-second", 30: "thirtieth"}
YEARS = {1964: "nineteen sixty-four", 2003: "two thousand and three", 2011: "twenty eleven"}
DIGITS = "zero one two three four five six seven eight nine"

Form = Callable[[random.Random], str]


def person(rng: random.Random) -> str:
    first, last = rng.choice(FIRST.split()), rng.choice(LAST.split())
    return rng.choice(
        [
            f"I was referred by {{{first} {last}}} a while ago.",
            f"{{{first}}} drove me here this morning.",
            f"You could ask Mrs {{{last}}} about it.",
            f"It was {{{first}}}'s idea, not mine.",
            f"My flatmate, {{{first}}}, had the same thing.",
            f"Put it under {{{last}}}, please.",
            f"We went round to see {{{first}}} and the kids.",
        ]
    )


def place(rng: random.Random) -> str:
    frames = ["We moved to {} after that.", "I grew up just outside {}.", "{} is where I train."]
    return rng.choice(frames).format(f"{{{rng.choice(PLACES.split(','))}}}")


def organisation(rng: random.Random) -> str:
    frames = ["I do shifts at {} now.", "She left {} last year.", "They sent me over to {}."]
    return rng.choice(frames).format(f"{{{rng.choice(ORGANISATIONS.split(','))}}}")


def date(rng: random.Random) -> str:
    day, year, month = rng.choice([*DAYS]), rng.choice([*YEARS]), rng.randrange(12)
    name = MONTHS.split()[month]
    forms = [
        f"{day} {name} {year}",
        f"{name} {DAYS[day]}, {YEARS[year]}",
        f"the {DAYS[day]} of {name}, um, {YEARS[year]}",
        f"{month + 1}/{day}/{year % 100:02}",
        f"{name[:3]} {day} {year}",
        f"{DAYS[day]} {name}",
        f"{name} of {YEARS[year]}",
    ]
    return rng.choice(["The operation was {}.", "That would be {} I believe."]).format(
        f"{{{rng.choice(forms)}}}"
    )


def number(rng: random.Random) -> str:
    digits = "0" + "".join(rng.choices("0123456789", k=10))
    said = [DIGITS.split()[int(digit)] for digit in digits]
    forms = [
        f"{digits[:4]}-{digits[4:7]}-{digits[7:]}",
        f"{digits[1:4]}.{digits[4:7]}.{digits[7:]}",
        " ".join(said[:5]) + ", uh, " + " ".join(said[5:]),
        " ".join(said[:4]) + ". " + " ".join(said[4:]).capitalize(),
        ", ".join(digits[1:9]),
        f"double {said[1]} {said[2]} triple {said[3]} {said[4]} {said[5]}",
        f"forty-{said[1].replace('zero', 'one')}, seventeen, ninety, sixty-two",
    ]
    return rng.choice(["Ring me on {} any time.", "The policy is {}."]).format(
        f"{{{rng.choice(forms)}}}"
    )


def postcode(rng: random.Random) -> str:
    a, b, c, d = rng.choices("BDEFGHJLNPRSTUW", k=4)
    m, n = rng.choices(range(1, 10), k=2)
    said = DIGITS.split()
    forms = [
        f"{a}{b}{m}{n}{c}{d}",
        f"{a} {b} {said[m]} {said[n]} {c} {d}",
        f"{a}{b} {said[m]}, {said[n]} {c}{d}",
        f"{a}{m}{b} {n}{c}{m}",
        f"{m}{n} {rng.choice(LAST.split())} Gardens",
        f"{said[m]} Old Mill Lane",
    ]
    return rng.choice(["Send it to {} if you can.", "We are at {}."]).format(
        f"{{{rng.choice(forms)}}}"
    )


def address(rng: random.Random) -> str:
    first, last = (rng.choice(names.split()[:10]).lower() for names in (FIRST, LAST))
    forms = [
        f"{first} {last} at outlook dot com",
        f"{first}_{last}7@example.co.uk",
        f"{first[0]} dot {last} nineteen at example dot org",
        f"{first} hyphen {last} at example dot co dot uk",
        f"{first.title()}.{last.title()} at example.com",
        f"@{first}{last[0]}",
    ]
    return rng.choice(["Write to {} instead.", "Try {}."]).format(f"{{{rng.choice(forms)}}}")


def letters(rng: random.Random) -> str:
    name = "".join(filter(str.isalpha, rng.choice(LAST.split()))).upper()
    forms = [" ".join(name), "-".join(name.lower()), ". ".join(name), ", ".join(name), name]
    return rng.choice(["You spell it {} if that helps.", "That is {}."]).format(
        f"{{{rng.choice(forms)}}}"
    )


FORMS: list[Form] = [
    person,
    person,
    person,
    place,
    organisation,
    date,
    number,
    postcode,
    address,
    letters,
]
