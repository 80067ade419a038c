//! What a column's name suggests that it holds.

use std::collections::HashMap;

/// What a name suggests. The values have to bear it out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Hint {
    /// "id", "PassengerId", "subject#", "rownames".
    Identifier,
    /// "zip", "area_code": levels, however many.
    Code,
    /// "class", "label": a few levels.
    Label,
    /// "year", "t": a quantity, even if it counts up by one.
    Time,
    /// "3", "V3", or no name: it only gives the position.
    Position,
    Nothing,
}

const IDENTIFIER_ENDS: [&str; 6] = ["id", "key", "no", "nr", "uuid", "guid"];
const RECORDS: [&str; 11] = [
    "index",
    "idx",
    "row",
    "record",
    "case",
    "sample",
    "subject",
    "patient",
    "participant",
    "serial",
    "obs",
];
const OWNERS: [&str; 8] =
    ["user", "customer", "client", "account", "order", "item", "product", "invoice"];
const CODE_ENDS: [&str; 5] = ["code", "zip", "zipcode", "postcode", "fips"];
const LABELS: [&str; 7] = ["class", "classes", "label", "labels", "target", "category", "cluster"];
const TIMES: [&str; 14] = [
    "t", "time", "year", "month", "week", "day", "hour", "minute", "second", "date", "step",
    "epoch", "period", "age",
];
/// A numbered series this long is one kind of measurement, and up to two other columns label it.
const SHORTEST_SERIES: usize = 16;

/// A hint for each name.
pub(super) fn hints(names: &[String]) -> Vec<Hint> {
    fn stem(name: &str) -> Option<&str> {
        Some(name.trim_end_matches(|c: char| c.is_ascii_digit()))
            .filter(|stem| stem.len() < name.len())
    }
    let mut counts: HashMap<&str, usize> = HashMap::new();
    names
        .iter()
        .filter_map(|name| stem(name))
        .for_each(|stem| *counts.entry(stem).or_default() += 1);
    let series =
        counts.into_iter().find(|&(_, count)| count >= SHORTEST_SERIES && names.len() - count <= 2);
    let in_series = series.map(|(stem, _)| hint(&format!("{stem}1")));
    let each = names.iter().map(|name| match (series, in_series) {
        (Some((own, _)), Some(hint)) if stem(name) == Some(own) => hint,
        // Such as "digit" after p0 to p63.
        (Some(_), _) if hint(name) == Hint::Nothing => Hint::Label,
        _ => hint(name),
    });
    each.collect()
}

fn hint(name: &str) -> Hint {
    let words = words(name);
    let (joined, last) = (words.concat(), words.last().map_or("", String::as_str));
    let stem = joined.trim_end_matches(|c: char| c.is_ascii_digit());
    let names_a = |things: &[&str], ends: &[&str]| {
        things.iter().filter_map(|thing| joined.strip_prefix(thing)).any(|end| ends.contains(&end))
    };
    // "NO" is nitric oxide.
    if (IDENTIFIER_ENDS.contains(&last) && name != "NO")
        || name.trim_end().ends_with('#')
        || stem == "unnamed"
        || names_a(&RECORDS, &["", "id", "num", "number", "name", "names"])
        || names_a(&OWNERS, &["id", "num", "number"])
    {
        Hint::Identifier
    } else if CODE_ENDS.contains(&last) {
        Hint::Code
    } else if LABELS.contains(&joined.as_str()) {
        Hint::Label
    } else if words.iter().any(|word| TIMES.contains(&word.strip_suffix('s').unwrap_or(word))) {
        Hint::Time
    } else if stem.is_empty() || (stem != joined && ["v", "col", "column"].contains(&stem)) {
        Hint::Position
    } else {
        Hint::Nothing
    }
}

/// The lower-case words of "user_id" or "PassengerId".
fn words(name: &str) -> Vec<String> {
    let (mut words, mut before) = (Vec::<String>::new(), ' ');
    for letter in name.chars() {
        if letter.is_alphanumeric() {
            if !before.is_alphanumeric() || (before.is_lowercase() && letter.is_uppercase()) {
                words.push(String::new());
            }
            words.last_mut().into_iter().for_each(|word| word.extend(letter.to_lowercase()));
        }
        before = letter;
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_read_by_their_words() {
        for name in ["Id", "user_id", "subject#", "PassengerId", "Unnamed: 0", "No.", "rownames"] {
            assert_eq!(hint(name), Hint::Identifier, "{name}");
        }
        for name in ["acid", "humid", "heat_index", "number of rooms", "NO2", "NO", "x1"] {
            assert_eq!(hint(name), Hint::Nothing, "{name}");
        }
        assert_eq!(
            ["area_code", "V3", "Years"].map(hint),
            [Hint::Code, Hint::Position, Hint::Time]
        );
    }
}
