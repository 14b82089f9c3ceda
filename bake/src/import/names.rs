//! What Blender, Godot, Unity and Unreal add to the name of an object. None of it is part of a mark.

/// Godot's import hints, which follow `-` or `$`.
const HINTS: [&str; 9] = [
    "col",
    "convcol",
    "colonly",
    "convcolonly",
    "occ",
    "occonly",
    "navmesh",
    "noimp",
    "rigid",
];
/// The hints that are taken after `_` too. The others could be the end of a label.
const COLLISION_HINTS: [&str; 4] = ["col", "convcol", "colonly", "convcolonly"];
/// Hints that are also everyday words, as in `station_potters-wheel`.
pub(super) const VEHICLE_HINTS: [&str; 2] = ["-vehicle", "-wheel"];
/// Unreal's prefixes for the collision meshes of an object.
const COLLISION_PREFIXES: [&str; 5] = ["UCX_", "UBX_", "USP_", "UCP_", "MCDCX_"];

/// A name, read by the conventions of engines.
pub(super) struct Name {
    /// Without hints, collision prefixes, hull numbers and levels of detail.
    pub(super) bare: String,
    /// If it names a proxy, which is a collision mesh or a level of detail: what its owner may be called.
    pub(super) owners: Vec<String>,
}

impl Name {
    pub(super) fn read(name: &str) -> Self {
        let mut name = name.to_owned();
        let mut is_proxy = false;
        while let Some((shorter, hint)) = without_hint(&name) {
            is_proxy |= hint.ends_with("only");
            name = shorter;
        }
        let (stem, copy) = split_copy(&name);
        let stems = if let Some(hull) = COLLISION_PREFIXES
            .iter()
            .find_map(|prefix| stem.strip_prefix(prefix))
        {
            vec![without_number(hull, "_").unwrap_or(hull), hull]
        } else if let Some(owner) = without_number(stem, "_LOD").or(without_number(stem, "_lod")) {
            vec![owner]
        } else {
            Vec::from_iter(is_proxy.then_some(stem))
        };
        let owners: Vec<String> = stems.iter().map(|stem| format!("{stem}{copy}")).collect();
        Self {
            bare: owners.first().unwrap_or(&name).clone(),
            owners,
        }
    }
}

/// Parts a name from the `.001` that Blender puts after that of a copy.
pub(super) fn split_copy(name: &str) -> (&str, &str) {
    name.split_at(without_number(name, ".").unwrap_or(name).len())
}

/// What comes before `lead` and a number, if `name` ends in those.
fn without_number<'a>(name: &'a str, lead: &str) -> Option<&'a str> {
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    if stem.len() == name.len() {
        return None;
    }
    stem.strip_suffix(lead)
}

/// `name` without its last hint, and that hint.
fn without_hint(name: &str) -> Option<(String, &'static str)> {
    name.rmatch_indices(['-', '$', '_'])
        .find_map(|(at, separator)| {
            let rest = &name[at + 1..];
            let tail = rest.trim_start_matches(char::is_alphabetic);
            let word = &rest[..rest.len() - tail.len()];
            let hints = if separator == "_" {
                &COLLISION_HINTS[..]
            } else {
                &HINTS
            };
            let hint = hints.iter().find(|hint| hint.eq_ignore_ascii_case(word))?;
            let head = &name[..at];
            if tail.is_empty() || tail.starts_with([' ', '.']) || tail.starts_with("_pop_") {
                Some((format!("{head}{tail}"), *hint))
            } else {
                // The number of a copy must not run into the mark.
                (!tail.contains(char::is_alphabetic)).then(|| (format!("{head} {tail}"), *hint))
            }
        })
}
