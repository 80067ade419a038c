//! What a column's name suggests that it holds.

use std::collections::HashMap;

/// What a name suggests. The values have to bear it out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Hint {
    /// "id", "PassengerId", "subject#", "rownames": it names a record, a person or a thing.
    Identifier,
    /// "store_id", "source_key": the same, unless it has a few values that each recur often.
    Key,
    /// "name", "EmployeeNumber", "email": an identifier if the values differ, and else nothing.
    Serial,
    /// "zip", "area_code": levels, however many.
    Code,
    /// "class", "label": a few levels.
    Label,
    /// "year", "t", "rank": a quantity, even if it counts up by one.
    Time,
    /// "timestamp", "created_at": the same, and perhaps seconds since 1970.
    Moment,
    /// "3", "V3", or no name: it only gives the position.
    Position,
    Nothing,
}

// Lists of words, with a blank between them.
const KEYS: &str = "id key no nr uuid guid uid pid";
const RECORDS: &str = "index idx row record case sample subject patient participant serial obs";
const OWNERS: &str = "user customer client account order item product invoice person passenger \
                      member employee student respondent household";
const SERIALS: &str = "number num nbr name title email phone telephone url ticket isbn ssn sku";
const CODES: &str = "code zip zipcode postcode fips";
const LABELS: &str = "class classes label labels category cluster type group";
const MOMENTS: &str = "time date timestamp datetime epoch unixtime ts at";
const TIMES: &str = "t year month week day hour minute second step period age rank";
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
        (Some(_), _) if matches!(hint(name), Hint::Nothing | Hint::Serial) => Hint::Label,
        _ => hint(name),
    });
    each.collect()
}

fn hint(name: &str) -> Hint {
    let words = words(name);
    let (joined, last) = (words.concat(), words.last().map_or("", String::as_str));
    let stem = joined.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_in = |list: &str, word: &str| list.split(' ').any(|own| own == word);
    let has = |list| words.iter().any(|word| is_in(list, word.strip_suffix('s').unwrap_or(word)));
    let names_a = |things: &str, ends: &[&str]| {
        let mut rests = things.split(' ').filter_map(|thing| joined.strip_prefix(thing));
        rests.any(|end| ends.contains(&end))
    };
    // "NO" is nitric oxide.
    let is_key = (is_in(KEYS, last) && name != "NO")
        || name.trim_end().ends_with('#')
        || words.first().is_some_and(|first| first == "id");
    if (is_key && (words.len() <= 1 || has(RECORDS) || has(OWNERS)))
        || stem == "unnamed"
        || names_a(RECORDS, &["", "id", "num", "number", "name", "names"])
        || names_a(OWNERS, &["id", "num", "number"])
    {
        Hint::Identifier
    } else if is_key {
        Hint::Key
    } else if is_in(CODES, last) {
        Hint::Code
    } else if is_in(LABELS, last) || joined == "target" {
        Hint::Label
    } else if is_in(MOMENTS, last) || has("time date epoch") {
        Hint::Moment
    } else if has(TIMES) {
        Hint::Time
    } else if is_in(SERIALS, last) {
        Hint::Serial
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
            ["area_code", "V3", "Years", "store_id", "Sample code number"].map(hint),
            [Hint::Code, Hint::Position, Hint::Time, Hint::Key, Hint::Serial]
        );
    }
}
