//! The page: its script, and how data is packed into it. `cli/report/src/data.js` reads that.

use std::collections::BTreeMap;
use std::path::Path;

use base64::Engine;
use populace_sandbox::Error;
use serde_json::{Map, Value, json};

use crate::files::Replacement;

macro_rules! modules {
    ($($name:literal)+) => { [$(include_str!(concat!("../../report/src/", $name, ".js"))),+] };
}

/// Each comes after those that it needs while it loads. They become one module, so no two may declare the same name.
const MODULES: [&str; 19] = modules!("data" "state" "dom" "npcs" "view" "scenery" "heat" "query" "anomalies" "actors"
    "map" "controls" "timeline" "inspector" "pressing" "panel" "charts" "planner" "main");
const TABLES: [&str; 10] = [
    "links", "corners", "covers", "statics", "keys", "viewers", "events", "queries", "heat",
    "spots",
];

/// A point as tables have it, in 20ths of a metre.
pub(crate) fn parts(point: [f32; 3]) -> [i32; 3] {
    point.map(|axis| (axis * 20.0).round() as i32)
}

/// A direction on the map in 64ths of a turn.
pub(super) fn angle([x, _, z]: [f32; 3]) -> i32 {
    (libm::atan2f(z, x) * 32.0 / std::f32::consts::PI).round() as i32 & 63
}

/// A number that is short in JSON.
pub(crate) fn short(number: impl Into<f64>) -> f64 {
    (number.into() * 100.0).round() / 100.0
}

pub(super) fn colour([red, green, blue, _]: [u8; 4]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// A page in the making.
pub(crate) struct Page {
    data: Map<String, Value>,
    blobs: Vec<(String, Vec<u8>)>,
    names: BTreeMap<String, i32>,
}

impl Page {
    /// One with nothing in it.
    pub(crate) fn new(title: &str) -> Self {
        let mut page = Self {
            data: Map::new(),
            blobs: Vec::new(),
            names: BTreeMap::from([(String::new(), 0)]),
        };
        let lists = [
            "about",
            "npcs",
            "chunks",
            "zones",
            "checks",
            "omitted",
            "chart_times",
            "charts",
            "measures",
            "lists",
        ];
        lists.into_iter().for_each(|key| page.set(key, json!([])));
        ["start", "end"]
            .into_iter()
            .for_each(|key| page.set(key, 0));
        ["one_in", "spot_size"]
            .into_iter()
            .for_each(|key| page.set(key, 1));
        page.set("anomalies", Value::Null);
        page.set("title", title);
        macro_rules! words {
            ($kind:ident) => {
                populace::$kind::ALL
                    .iter()
                    .map(|word| word.name())
                    .collect::<Vec<_>>()
            };
        }
        let terms = super::dossier::named_terms(&populace::Terms::default()).map(|term| term.0);
        page.set("words", json!({
            "events": words!(EventKind), "reasons": words!(Reason), "topics": words!(Topic), "verdicts": words!(Verdict),
            "dropped": words!(Dropped), "states": words!(ObjectState), "terms": terms,
        }));
        page
    }

    pub(crate) fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.data.insert(key.into(), value.into());
    }

    /// Adds to one of the lists.
    pub(crate) fn push(&mut self, key: &str, value: impl Into<Value>) {
        self.data[key]
            .as_array_mut()
            .expect("it is a list")
            .push(value.into());
    }

    /// Says that something was left out, and how to get it back.
    pub(super) fn omit(&mut self, what: String, flag: &str) {
        self.push("omitted", json!({ "what": what, "flag": flag }));
    }

    /// The number by which tables know some text.
    pub(super) fn name(&mut self, text: &str) -> i32 {
        let next = self.names.len() as i32;
        self.names
            .get(text)
            .copied()
            .unwrap_or_else(|| *self.names.entry(text.into()).or_insert(next))
    }

    pub(super) fn blob(&mut self, name: &str, bytes: Vec<u8>) {
        self.blobs.push((name.into(), bytes));
    }

    /// Adds a table: a count of rows and then each column as differences, all as zigzag varints.
    pub(crate) fn table<const N: usize>(&mut self, name: &str, rows: &[[i32; N]]) {
        let mut bytes = Vec::new();
        let mut put = |number: i32| {
            let mut rest = (number << 1 ^ number >> 31) as u32;
            while rest > 127 {
                bytes.push(rest as u8 | 128);
                rest >>= 7;
            }
            bytes.push(rest as u8);
        };
        put(rows.len() as i32);
        for column in 0..N {
            let mut last = 0;
            rows.iter().for_each(|row| {
                put(row[column].wrapping_sub(std::mem::replace(&mut last, row[column])))
            });
        }
        self.blob(name, bytes);
    }

    pub(crate) fn write(mut self, path: &Path) -> Result<(), Error> {
        for name in TABLES {
            if self.blobs.iter().all(|blob| blob.0 != name) {
                self.table::<0>(name, &[]);
            }
        }
        let mut names: Vec<_> = std::mem::take(&mut self.names).into_iter().collect();
        names.sort_by_key(|name| name.1);
        self.set(
            "names",
            names.into_iter().map(|name| name.0).collect::<Vec<_>>(),
        );
        self.blobs
            .push(("data".into(), Value::Object(self.data).to_string().into()));
        // No text from content is in the markup: it is all inside these.
        let packed = self.blobs.iter().map(|(name, bytes)| {
            let text = base64::prelude::BASE64_STANDARD
                .encode(miniz_oxide::deflate::compress_to_vec_zlib(bytes, 6));
            format!("<script type=\"text/plain\" id=\"blob-{name}\">{text}</script>\n")
        });
        let html = include_str!("../../report/page.html")
            .replace("/*STYLE*/", include_str!("../../report/style.css"))
            .replace("/*SCRIPT*/", &script())
            .replace("<!--DATA-->", &packed.collect::<String>());
        Replacement::begin(path)?.finish(html.as_bytes()).map(drop)
    }
}

/// The modules as one, without their imports and exports.
fn script() -> String {
    let mut script = String::new();
    let mut is_import = false;
    for line in MODULES.iter().flat_map(|module| module.lines()) {
        if is_import || line.starts_with("import ") {
            is_import = !line.ends_with(';');
        } else {
            script.extend([line.strip_prefix("export ").unwrap_or(line), "\n"]);
        }
    }
    script
}
