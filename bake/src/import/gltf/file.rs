//! Opening a glTF or GLB file: its JSON, its version, its extensions and its buffers.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

use base64::Engine;
use gltf::json::{Buffer, Root};
use populace_core::Source;
use serde_json::Value;

/// Extensions that change what a mesh's numbers are.
const COMPRESSIONS: [&str; 3] = [
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
];
/// Extensions that bear on shapes, and are read.
const READ: [&str; 2] = ["KHR_mesh_quantization", "EXT_mesh_gpu_instancing"];
/// An extension with one of these in its name is about looks, sound or play, and changes no shape.
const HARMLESS: [&str; 12] = [
    "_material",
    "_texture",
    "_light",
    "_techniques_",
    "_animation_",
    "_audio",
    "_xmp",
    "_interactivity",
    "_physics_",
    "_node_visibility",
    "_node_hoverability",
    "_node_selectability",
];

/// Gives the bytes of a file that another refers to.
pub(super) type Beside<'a> = &'a dyn Fn(&str) -> std::io::Result<Vec<u8>>;

pub(super) struct File<'a> {
    pub(super) root: Root,
    /// The same, with the extensions that `root` drops.
    pub(super) json: Value,
    /// For each buffer, its bytes or why there are none.
    pub(super) buffers: Vec<Rc<Result<Cow<'a, [u8]>, String>>>,
    /// Items read so far, and those of them that had no data.
    pub(super) items: Cell<usize>,
    pub(super) zeros: Cell<usize>,
}

impl<'a> File<'a> {
    pub(super) fn open(name: &str, bytes: &'a [u8], beside: Beside<'_>) -> Result<Self, String> {
        let (text, binary) = match bytes
            .strip_prefix(b"glTF")
            .and_then(|rest| rest.get(4..)?.first_chunk())
        {
            Some(&length)
                if !(20..=bytes.len()).contains(&(u32::from_le_bytes(length) as usize)) =>
            {
                return Err("the GLB is cut short, or its header is damaged".into());
            }
            Some(_) => {
                let glb = gltf::Glb::from_slice(bytes)
                    .map_err(|error| format!("the GLB is damaged: {error}"))?;
                (glb.json, glb.bin)
            }
            None => (bytes.into(), None),
        };
        let text = Source::decode(name, &text)
            .map_err(|problem| format!("it is not glTF: {}", problem.cause()))?;
        let not_gltf = |error| format!("it is not glTF: {error}");
        let mut json: Value =
            serde_json::from_str(text.text().trim_end_matches('\0')).map_err(not_gltf)?;
        check_version(&json["asset"])?;
        make_integers(&mut json);
        let root = scene_only(&json).map_err(not_gltf)?;
        root.extensions_required
            .iter()
            .try_for_each(|extension| check_extension(extension))?;
        let mut by_uri = BTreeMap::new();
        let once = |buffer: &Buffer| {
            Rc::clone(
                by_uri
                    .entry(buffer.uri.clone())
                    .or_insert_with(|| Rc::new(load(buffer, &binary, beside))),
            )
        };
        let buffers = root.buffers.iter().map(once).collect();
        Ok(Self {
            root,
            json,
            buffers,
            items: Cell::new(0),
            zeros: Cell::new(0),
        })
    }
}

fn check_version(asset: &Value) -> Result<(), String> {
    // A later 2.x can be read as 2.0, unless its least version says otherwise.
    let version = asset["version"]
        .as_str()
        .filter(|version| version.split('.').next() != Some("2"));
    let least = asset["minVersion"]
        .as_str()
        .filter(|least| least.parse::<f32>().is_ok_and(|least| least > 2.0));
    version.or(least).map_or(Ok(()), |version| {
        Err(format!(
            "it needs glTF version {version}: export it as glTF 2.0"
        ))
    })
}

fn check_extension(extension: &str) -> Result<(), String> {
    if COMPRESSIONS.contains(&extension) {
        Err(format!(
            "its meshes are packed by {extension}: export it without compression"
        ))
    } else if READ.contains(&extension) || HARMLESS.iter().any(|part| extension.contains(part)) {
        Ok(())
    } else {
        Err(format!(
            "it requires the unknown extension {extension}, which may change its shapes: export it without that"
        ))
    }
}

/// Turns each `4.0` into `4`. The format allows either for an integer.
fn make_integers(json: &mut Value) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(make_integers),
        Value::Object(fields) => fields.values_mut().for_each(make_integers),
        Value::Number(number) => {
            let is_whole =
                |number: &f64| number.fract() == 0.0 && number.is_sign_positive() && *number < 1e15;
            if let Some(whole) = number.as_f64().filter(is_whole) {
                *number = (whole as u64).into();
            }
        }
        Value::Null | Value::Bool(_) | Value::String(_) => {}
    }
}

/// The parts of a file that shapes depend on, so that nothing in a material or an animation can fail it.
fn scene_only(json: &Value) -> Result<Root, serde_json::Error> {
    let keys = [
        "asset",
        "extensionsRequired",
        "scene",
        "scenes",
        "nodes",
        "meshes",
        "skins",
        "accessors",
        "bufferViews",
        "buffers",
    ];
    let mut kept: Value = keys
        .into_iter()
        .filter_map(|key| Some((key, json.get(key)?.clone())))
        .collect();
    let scenes = kept.get_mut("scenes").and_then(Value::as_array_mut);
    for scene in scenes
        .into_iter()
        .flatten()
        .filter_map(Value::as_object_mut)
    {
        scene.entry("nodes").or_insert(serde_json::json!([]));
    }
    // Custom properties are read as raw text, which only a parser of text can give.
    serde_json::from_str(&kept.to_string())
}

/// The bytes of a buffer. One with no URI is the `binary` chunk of a GLB.
fn load<'a>(
    buffer: &Buffer,
    binary: &Option<Cow<'a, [u8]>>,
    beside: Beside<'_>,
) -> Result<Cow<'a, [u8]>, String> {
    let Some(uri) = &buffer.uri else {
        return binary.clone().ok_or("a buffer has no data".into());
    };
    let bytes = match uri
        .strip_prefix("data:")
        .and_then(|data| data.split_once(";base64,"))
    {
        Some((_, data)) => base64::prelude::BASE64_STANDARD
            .decode(data)
            .map_err(|error| format!("a buffer is damaged: {error}"))?,
        None => {
            let path = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
            beside(&path).map_err(|error| format!("{path}: {error}"))?
        }
    };
    Ok(bytes.into())
}
