//! What the result says about itself.

use super::MIN_ROWS;
use super::answer::{Answer, Reading};
use super::profile::Profile;
use super::roles::Roles;
use crate::base::note::{counted, listed};
use crate::data::points::Points;
use crate::{Detail, Note, NoteCode};

/// "3", "2.7", "41".
fn shown(dimension: f64) -> String {
    let is_whole = dimension >= 20.0 || dimension.fract() == 0.0;
    format!("{dimension:.*}", usize::from(!is_whole))
}

pub(super) fn too_few_rows(n_rows: usize) -> Note {
    let rows = counted(n_rows, "distinct row");
    let message = format!(
        "With {rows} there are too few rows to show a dimension; it takes at least {MIN_ROWS}."
    );
    Note::new(NoteCode::TooFewPoints, message)
}

pub(super) fn too_sparse(n_rows: usize) -> Note {
    let message = format!(
        "With {} there are too few rows to be sure of so many dimensions; add rows, or go by the \
         interval.",
        counted(n_rows, "distinct row")
    );
    Note::new(NoteCode::TooFewPoints, message)
}

pub(super) fn equally_far() -> Note {
    let message = "The neighbours of a row are all about equally far, so distances show no \
                   dimension; leave out columns that hold categories, or add rows.";
    Note::new(NoteCode::TooCoarse, message)
}

pub(super) fn categories(columns: &str) -> Note {
    let message = format!(
        "Set aside {columns}, since categories are no dimensions; the answer counts continuous \
         quantities."
    );
    Note::new(NoteCode::Categories, message)
}

/// What became of the columns that are not measured by their neighbours.
pub(super) fn of_roles(roles: &Roles, points: &Points) -> Vec<Note> {
    let mut notes = Vec::new();
    let mut add = |columns: &[usize], code: NoteCode, message: &dyn Fn(String) -> String| {
        notes
            .extend((!columns.is_empty()).then(|| Note::new(code, message(points.label(columns)))));
    };
    add(&roles.derived, NoteCode::DerivedColumns, &|columns| {
        format!("Left out {columns}: the product of two other columns adds no dimension.")
    });
    add(&roles.noise, NoteCode::NoiseColumns, &|columns| {
        format!(
            "Took {columns} for noise, being narrow and unrelated to the rest; pass \
             standardize=True if the columns do not share a unit."
        )
    });
    if roles.is_factorial {
        add(&roles.unrelated, NoteCode::DiscreteColumns, &|columns| {
            format!(
                "Counted one dimension each for {columns}, whose few values lie at even steps, as \
                 the settings of an experiment do; pass kinds if they are categories."
            )
        });
    } else if !roles.related.is_empty() {
        add(&roles.unrelated, NoteCode::UnrelatedColumns, &|columns| {
            format!("Counted one dimension each for {columns}, which the others do not predict.")
        });
    }
    add(&roles.doubtful, NoteCode::UnclearUnits, &|columns| {
        format!(
            "If all columns share a unit, the narrow {columns} may be noise, so the interval holds \
             both readings; standardize=True counts every column, and False takes them as given."
        )
    });
    notes
}

/// What the nearest neighbours show that the answer looks past. `own` is the answer within the view.
pub(super) fn of_profile(reading: &Reading, own: f64, noise_share: f64) -> Option<Note> {
    let profile = &reading.evidence.profile;
    let (finest, outer) = (profile.finest(), profile.between(4.0, 6.0));
    let (code, message) = if reading.is_above_floor {
        let share = if noise_share < 0.01 {
            "under 1".into()
        } else {
            format!("{:.0}", 100.0 * noise_share)
        };
        let message = format!(
            "Looked past a floor of noise that holds {share}% of the variance; pass \
             standardize=False to measure the distances as they are."
        );
        (NoteCode::NoiseFloor, message)
    } else if profile.tied > 0.1 {
        let message = format!(
            "For {:.0}% of the rows the two nearest neighbours are equally far, as on a grid, which \
             distorts the curve at its smallest distances; pass unrounded values if you have them.",
            100.0 * profile.tied
        );
        (NoteCode::Quantised, message)
    } else if finest > 1.25 * own {
        let message = format!(
            "The nearest neighbours show {} dimensions, which looks like noise on {}; if the finest \
             detail is real, take the former.",
            shown(finest),
            shown(own)
        );
        (NoteCode::NoiseFloor, message)
    } else if has_clumps(profile) && profile.between(0.0, 3.0) < 0.8 * own {
        let message = format!(
            "Rows come in small clumps: the nearest neighbours show {} dimensions and those further \
             out {}. The answer describes how clumps differ; if rows repeat one subject, keeping one \
             row of each makes it surer.",
            shown(finest),
            shown(outer)
        );
        (NoteCode::Clumps, message)
    } else {
        return None;
    };
    Some(Note::new(code, message))
}

/// Whether the profile starts low, or dips where a row's own clump runs out.
pub(super) fn has_clumps(profile: &Profile) -> bool {
    let dip =
        (0..5).map(|i| profile.between(f64::from(i), f64::from(i + 1))).fold(f64::MAX, f64::min);
    1.25 * dip < profile.between(4.0, 6.0).max(profile.between(5.0, 7.0))
}

/// "2 if you ignore 5% of the variation, and 5 if you ignore 1%", if the levels differ.
pub(super) fn by_detail(details: &[Detail]) -> Option<Note> {
    let mut steps = details.to_vec();
    steps.reverse();
    steps.dedup_by_key(|detail| detail.dimension);
    let parts = steps.iter().rev().enumerate().map(|(i, Detail { ignored, dimension })| {
        let of = if i == 0 { " of the variation" } else { "" };
        format!("{dimension} if you ignore {:.0}%{of}", 100.0 * ignored)
    });
    let message = format!("The dimension depends on the level of detail: it is {}.", listed(parts));
    (steps.len() > 1).then(|| Note::new(NoteCode::ScaleDependent, message))
}

pub(super) fn mixed_dimensions(profile: &Profile) -> Note {
    let message = format!(
        "Parts of the table differ in dimension, from under {} to over {}, so one number does not \
         describe it; measure the parts apart, or each row with local_dimension.",
        shown(profile.row_counts[0]),
        shown(profile.row_counts[1])
    );
    Note::new(NoteCode::MixedDimensions, message)
}

pub(super) fn one_path() -> Note {
    let message = "The rows trace one path that seldom returns, as a short record in time does, so \
                   they show that path and not the set that it would fill; use a longer record, or \
                   the differences between its rows.";
    Note::new(NoteCode::TimeCorrelated, message)
}

pub(super) fn two_views(answers: [f64; 2]) -> Note {
    let message = format!(
        "The dimension is {} if what each column has to itself is noise, and {} if it is real; the \
         table does not show which, so go by what the columns measure.",
        shown(answers[0]),
        shown(answers[1])
    );
    Note::new(NoteCode::SeveralRegimes, message)
}

pub(super) fn only_clusters(answers: [f64; 2]) -> Note {
    let message = format!(
        "The rows form tight clusters, which are a category and no dimension. Within them no column \
         follows another, so the dimension is {} if that spread is real, and {} if it is noise; go \
         by what the columns measure.",
        shown(answers[1]),
        shown(answers[0])
    );
    Note::new(NoteCode::SeveralRegimes, message)
}

pub(super) fn no_gap(answer: &Answer) -> Note {
    let message = format!(
        "No gap parts the directions that matter from the weaker ones, so anything from {} to {} \
         fits; go by the interval, or by the level of detail that you need.",
        shown(answer.interval.0),
        shown(answer.interval.1)
    );
    Note::new(NoteCode::NoGap, message)
}
