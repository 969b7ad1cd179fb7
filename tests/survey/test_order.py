import random

import pandas as pd
import pytest

import chaid
from chaid.dictionary import survey

RISING = [
    "Strongly disagree|Disagree|Neither agree nor disagree|Agree|Strongly agree",
    "Strongly Disagree|Disagree|Somewhat disagree|Neutral|Somewhat agree|Agree|Strongly Agree",
    "Disagree strongly|Disagree a little|Agree a little|Agree strongly",
    "Strongly disagree|Tend to disagree|Tend to agree|Strongly agree",
    "Strongly disagree|Disagree|Neutral",
    "Strongly oppose|Somewhat oppose|Somewhat favor|Strongly favor",
    "Extremely dissatisfied|Very dissatisfied|Neither satisfied nor dissatisfied|Fairly satisfied|Very satisfied",
    "Not at all satisfied|Not very satisfied|Fairly satisfied|Very satisfied",
    "very_unsatisfied|unsatisfied|neutral|satisfied|very_satisfied",
    "Very unlikely|Unlikely|Undecided|Likely|Very likely",
    "Not at all likely|Not so likely|Somewhat likely|Very likely|Extremely likely",
    "Definitely not|Probably not|Might or might not|Probably yes|Definitely yes",
    "Definitely would not buy|Probably would not buy|Probably would buy|Definitely would buy",
    "No|Maybe|Yes",
    "Not at all important|Slightly important|Neutral|Moderately important|Very important",
    "Not at all difficult|Somewhat difficult|Very difficult",
    "Not closely at all|Not very closely|Somewhat closely|Very closely",
    "No impact at all|Just a slight impact|Somewhat of an impact|A significant impact",
    "Very unfavorably|Somewhat unfavorably|Neither favorably nor unfavorably (neutral)|Very favorably",
    "Very difficult|Somewhat difficult|Somewhat easy|Very easy",
    "Much worse|Somewhat worse|About the same|Somewhat better|Much better",
    "Too little|About right|Too much",
    "No, not at all rude|Yes, somewhat rude|Yes, very rude",
    "Never|Rarely|Sometimes|Often|Always",
    "Never|Once in a while|About half the time|Usually|Always",
    "Not at all|Several days|More than half the days|Nearly every day",
    "Never|Rarely (once a year)|Often (every week)",
    "I never cook|I sometimes cook|I always cook",
    "Never|Less than once a month|Once a month|2-3 times a month|Once a week|Several times a week|Daily",
    "Never|Once a year or less|A few times a year|Every few weeks|Weekly or more|More than once a day",
    "Poor|Fair|Good|Very good|Excellent",
    "Terrible|Poor|Average|Good|Excellent",
    "Very bad|Fairly bad|Fairly good|Very good",
    "Small|Medium|Large|Extra large",
    "XS|S|M|L|XL",
    "low|medium|high",
    "Not at all|Not much|Some|A lot",
    "None at all|A little|A moderate amount|A lot|A great deal",
    "Under 18|18 - 24|25-34|35 to 44|45–64|65+",
    "< 18|18-29|45-60|> 60",
    "17 or younger|18-24 years old|25-34|65 years or older",
    "Under $5,000|$5,000 to $9,999|$10,000 - $24,999|$100,000 or more",
    "Less than $40k|$40-75k|$75-125k|$125k or more|$1m+",
    "Up to 999 €|1.000 - 1.999 €|2.000 - 9.999 €|Over 10.000 €",
    "$0 to $9,999|At least $10,000 but less than $25,000|$200,000 and up",
    "Less than 6 months|6 months to 1 year|1-2 years|More than 2 years",
    "Less than a year|1 to 3 years|10+ years",
    "None|1|2|3 or more",
    "Just me|2-10|11-50",
    "1 star|2 stars|5 stars",
    "Disagree|Neutral / No opinion|Agree",
    "Do not agree at all|Do not agree|Agree|Fully agree",
    "Not important|Somewhat important|Very important|Essential",
    "Not a priority|Low priority|Medium priority|High priority",
    "Far below expectations|Below expectations|Meets expectations|Exceeds expectations",
    "Never|Once or twice|A few times|Many times",
    "None|<50|50-249|>250",
    "I've never used it|Less than 3 months|1 - 3 years|More than 3 years",
    "I don't use it|Occasionally|Between once a week and once a month|Every day",
    "I expect it to decrease|I expect it to stay the same|I expect it to increase",
    "One|Two|Three or more",
    "1-9 employees|10-49 employees|250+ employees",
    "(-inf, 0.5]|(0.5, 10.0]|(10.0, inf]",
    "-10 to -1|0 to 9|10 to 19",
    "0 - Not at all likely|1|2|3|4|5|6|7|8|9|10 - Extremely likely",
    "Very poor (1)|2|3|4|Very good (5)",
    "5 = Very dissatisfied|4|3|2|1 = Very satisfied",
    "Strongly disagree|2|3|Neutral|5|6|Strongly agree",
    "4. Strongly disagree|3. Disagree|2. Agree|1. Strongly agree",
    "1. 18-24|2. 25-34|3. 35+",
]


@pytest.mark.parametrize("scale", RISING)
def test_a_scale_is_put_in_order_and_its_non_answers_apart(scale):
    levels = scale.split("|")
    texts = [*levels, "Don't know", "Prefer not to say"]
    random.Random(1).shuffle(texts)
    order = survey.find_order(texts)
    assert list(order.levels) == levels
    assert sorted(order.non_answers) == ["Don't know", "Prefer not to say"]


@pytest.mark.parametrize(
    "labels",
    [
        "North|South|East",
        "Yes|No|Don't know",
        "Yes|No|No internet service",
        "High|Low",
        "Married|Never married|Not married",
        "Good|Fair|Premium|Ideal",
        "A|B|C",
        "M|S|D",
        "1. North|2. South|3. East",
        "1-0|2-1|0-0|1-3",
        "1-2|1-3|2-3|2-4",
        "2023-01|2023-02|2023-03",
        "555-1234|556-9876|557-4321",
        "Store 1|Store 2|Store 3",
        "10 apples|10-20 pears|20+ plums",
        "Small car|Large van|Medium bus",
        "Very happy|Very tired|Very rich",
        "Active|Inactive|Closed",
        "Month-to-month|One year|Two year",
        "Agree|Disagree|Banana|Strongly agree",
        "January|February|March",
        "3|4|5|Electric",
        "Days|Weeks|Months",
        "not|notvery|somewhat|very",
    ],
)
def test_other_categories_have_no_order(labels):
    assert survey.find_order(labels.split("|")) is None


def test_codes_place_unknown_wording_and_the_top_is_by_meaning():
    labels = ["Very satisfied", "Satisfied", "Could be better", "Dissatisfied", "Very dissatisfied"]
    assert survey.find_order(labels) is None
    assert list(survey.find_order(labels, coded=True).levels) == labels[::-1]


def test_labels_coded_by_alphabet_are_ordered_by_meaning():
    assert survey.find_order(["Never", "Often", "Rarely"], coded=True).levels == ("Never", "Rarely", "Often")


def test_not_sure_is_a_midpoint_only_where_it_is_coded_as_one():
    middle = ["Strongly disagree", "Disagree", "Not sure", "Agree", "Strongly agree"]
    assert list(survey.find_order(middle, coded=True).levels) == middle
    assert survey.find_non_answers(middle, coded=True) == []
    assert survey.find_order(middle).non_answers == ("Not sure",)


@pytest.mark.parametrize(
    "scale",
    [
        "Low|High",
        "No|Yes",
        "Jan|Feb|Apr|Dec",
        "Level 2|Level 9|Level 10",
        "AAA|AA+|AA|A-|BBB|B",
        "A1|A2|B1",
        "I|II|IV|IX",
        "2|9|10",
        "1. North|2. East|10. South",
        "High school|Some college|Bachelor's degree|PhD",
    ],
)
def test_declared_text_has_more_ways_to_an_order(scale):
    levels = scale.split("|")
    assert list(survey.find_order(levels[::-1], declared=True).levels) == levels


def test_declared_text_is_never_sorted_by_alphabet():
    assert survey.find_order(["Apprentice", "Journeyman", "Master"], declared=True) is None


@pytest.mark.parametrize(
    "text",
    [
        "Don’t Know",
        "-9. Refused",
        "(98) DK",
        "DK/NA",
        "N/A",
        "Don't know/Refused (VOL.)",
        "(DO NOT READ) Refused",
        "Not sure / No opinion",
        "I prefer not to answer",
        "Not applicable - I have no car",
        "Unfamiliar (N/A)",
        "-6. No post-election interview",
    ],
)
def test_non_answers(text):
    assert survey.is_non_answer(text)


@pytest.mark.parametrize(
    "text", ["No", "None", "Other", "Never", "Refused treatment", "Missing teeth", "No/Not sure", ""]
)
def test_answers(text):
    assert not survey.is_non_answer(text)


def test_a_refused_loan_is_an_answer():
    assert survey.find_non_answers(["Approved", "Refused", "Unknown"]) == ["Unknown"]


@pytest.mark.parametrize(
    ("labels", "codes"),
    [
        ({-9: "Refused", -5: "Left early", 80: "80 or older"}, {-9, -5}),
        ({-9: "Refused", -2: "Far left", -1: "Left", 0: "Centre", 1: "Right", 2: "Far right"}, {-9}),
        ({1: "Poor", 2: "Fair", 3: "Good", 99: "Was not there"}, {99}),
        ({1: "North", 2: "South", 3: "East", 99: "Abroad"}, set()),
        ({1: "Weekly", 2: "Monthly", 3: "Yearly", 99: "Never"}, set()),
        ({-1: "Loss", 1: "Gain", 8: "Don't know"}, {8}),
    ],
)
def test_codes_of_non_answers(labels, codes):
    assert survey.non_answer_codes(labels) == codes


@pytest.mark.parametrize(
    "scale",
    [
        "Gen Z (18-24)|Millennial (25-40)|Gen X (41-56)|Boomer (57+)",
        "Less often|About once a week|Several times a day|Almost constantly",
        "Never|Rarely|Occasionally|A moderate amount|A great deal",
        "Much too small|A little too small|About right|A little too big|Much too big",
        "StronglyDisagree|Disagree|Agree|StronglyAgree",
        "Not good at all|Not very good|Good|Very good|Excellent",
    ],
)
@pytest.mark.parametrize("refusal", ["I'd rather not answer", "Decline to respond", "Doesn't know", "DK/NS"])
def test_scales_beside_a_refusal(scale, refusal):
    order = survey.find_order(sorted([*scale.split("|"), refusal]))
    assert (order.levels, order.non_answers) == (tuple(scale.split("|")), (refusal,))


def test_codes_order_a_numbered_scale_whatever_its_ends_say():
    points = ("Left", *"123456789", "Right")
    assert survey.find_order([*points, "Refusal"], coded=True).levels == points


@pytest.mark.parametrize(("rows", "strays"), [(1, ["see comment"]), (4, ["see comment"]), (30, [])])
def test_only_a_rare_label_is_a_stray(rows, strays):
    counts = {"Always": 1, "Never": 200, "Often": 200, "Rarely": 100, "see comment": rows}
    assert survey.stray_answers(list(counts), lambda: counts) == strays


@pytest.mark.parametrize("engine", ["memory", "stream"])
def test_a_stray_answer_leaves_a_scale_in_order(engine, tmp_path):
    points = ["Never", "Rarely", "Sometimes", "Often"]
    rows = pd.DataFrame({"cooks": [*points * 50, "see comment"], "y": [*"aabb" * 50, "a"]})
    rows.to_csv(tmp_path / "rows.csv", index=False)
    entry = chaid.grow(tmp_path / "rows.csv", "y", engine=engine).dictionary["cooks"]
    assert (entry.scale, list(entry.levels), list(entry.missing)) == ("ordinal", points, ["see comment"])
