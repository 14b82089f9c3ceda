//! `populace bake`.

use std::ffi::OsString;
use std::path::PathBuf;

use populace::{
    AgentSize, Bake, CoverHeight, Geometry, Host, Import, Level, LevelBuilder, Up, World,
};
use populace_sandbox::{Error, read};
use serde_json::json;

use crate::files::{self, Replacement, in_file};
use crate::machine::Machine;
use crate::{Report, progress};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// An OBJ, glTF, GLB or .map file. Several are baked as one, and a .piece is joined as it is
    #[arg(required = true, value_name = "MESH")]
    inputs: Vec<PathBuf>,
    /// The level to write, or, if it ends in .piece, the piece
    #[arg(short, long, value_name = "LEVEL")]
    output: PathBuf,
    /// Metres for a unit of the mesh, or for a cell of a map [default: 1, or 4 for a map]
    #[arg(long, allow_negative_numbers = true, alias = "cell-size")]
    scale: Option<f32>,
    /// The axis of the mesh that points up
    #[arg(long, value_parser = ["y", "z"], default_value = "y", ignore_case = true)]
    up: String,
    /// Turn every triangle over, for a mesh that is wound the other way
    #[arg(long)]
    flip: bool,
    /// Bake only this, in metres with Y up: X,Z,X,Z or X,Y,Z,X,Y,Z. A piece joins others whose bounds lie against its own
    #[arg(long, value_name = "CORNERS", value_parser = corners, allow_hyphen_values = true)]
    bounds: Option<[[f32; 3]; 2]>,
    /// Metres from an agent's middle to its side. A list gives a navmesh for each [default: 0.3]
    #[arg(
        long,
        value_name = "METRES",
        value_delimiter = ',',
        allow_negative_numbers = true
    )]
    agent_radius: Vec<f32>,
    /// The headroom that it needs, or that each does [default: 1.8]
    #[arg(
        long,
        value_name = "METRES",
        value_delimiter = ',',
        allow_negative_numbers = true
    )]
    agent_height: Vec<f32>,
    /// The highest step that it takes [default: 0.6]
    #[arg(
        long,
        value_name = "METRES",
        value_delimiter = ',',
        allow_negative_numbers = true
    )]
    agent_climb: Vec<f32>,
    /// The steepest floor that it walks on [default: 45]
    #[arg(
        long,
        value_name = "DEGREES",
        value_delimiter = ',',
        allow_negative_numbers = true
    )]
    agent_slope: Vec<f32>,
    /// The side of a voxel [default: half the smallest radius]
    #[arg(long, value_name = "METRES", allow_negative_numbers = true)]
    voxel: Option<f32>,
    /// More markers, and marks for meshes, in TOML
    #[arg(long, value_name = "FILE")]
    markers: Option<PathBuf>,
    /// Draw the navmesh and the positions, as seen from above
    #[arg(long, value_name = "FILE.svg")]
    draw: Option<PathBuf>,
    #[command(flatten)]
    machine: Machine,
}

fn corners(text: &str) -> Result<[[f32; 3]; 2], String> {
    let numbers: Option<Vec<f32>> = text
        .split([',', ' '])
        .filter(|word| !word.is_empty())
        .map(|word| word.parse().ok())
        .collect();
    match numbers.as_deref() {
        Some(&[a, b, c, d]) => Ok([[a, -1e6, b], [c, 1e6, d]]),
        Some(&[a, b, c, d, e, f]) => Ok([[a, b, c], [d, e, f]]),
        _ => Err("expected two corners, as four or six numbers such as -150,-150,150,150".into()),
    }
}

/// Makes one argument of the numbers that follow `--bounds`, so that spaces can part them as commas do.
pub(crate) fn join_bounds(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut joined = Vec::<OsString>::new();
    let mut arguments = arguments.peekable();
    while let Some(mut argument) = arguments.next() {
        let is_number = |next: &OsString| {
            next.to_str().is_some_and(|next| {
                next.split(',')
                    .all(|word| word.is_empty() || word.parse::<f32>().is_ok())
            })
        };
        while let Some(next) = arguments
            .next_if(|next| joined.last().is_some_and(|last| last == "--bounds") && is_number(next))
        {
            argument.extend([",".into(), next]);
        }
        joined.push(argument);
    }
    joined
}

fn is_a(path: &std::path::Path, ending: &str) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case(ending))
}

impl Arguments {
    fn bake(&self) -> Result<Bake, Error> {
        let mut bake = Bake::default();
        let lists = [
            &self.agent_radius,
            &self.agent_height,
            &self.agent_climb,
            &self.agent_slope,
        ];
        let count = self.agent_radius.len().max(1);
        if lists
            .iter()
            .any(|list| list.len() > 1 && list.len() != count)
        {
            return Err(Error::Request(
                "give one height, climb and slope, or one of each for each --agent-radius".into(),
            ));
        }
        let size = |nth: usize| {
            let mut size = AgentSize::default();
            let [radius, height, climb, slope] =
                lists.map(|list| list.get(nth).or(list.first()).copied());
            size.radius = radius.unwrap_or(size.radius);
            size.height = height.unwrap_or(size.height);
            size.slope = slope.unwrap_or(size.slope);
            size.climb = climb.unwrap_or(size.climb.min(size.height / 3.0));
            size
        };
        bake.agents = (0..count).map(size).collect();
        bake.voxel = self.voxel;
        bake.bounds = self.bounds;
        Ok(bake)
    }

    fn geometry(&self) -> Result<Geometry, Error> {
        let mut all = Geometry::default();
        for path in self.inputs.iter().filter(|path| !is_a(path, "piece")) {
            let mut import = Import::default();
            import.scale = self
                .scale
                .unwrap_or(if is_a(path, "map") { 4.0 } else { 1.0 });
            import.up = if self.up.eq_ignore_ascii_case("z") {
                Up::Z
            } else {
                Up::Y
            };
            all.append(import.read(path)?);
        }
        self.markers
            .as_deref()
            .map(|path| Ok::<_, Error>(Import::add_markers(&mut all, &read(path)?)?))
            .transpose()?;
        if self.flip {
            all.flip();
        }
        Ok(all)
    }
}

pub(crate) fn run(arguments: &Arguments) -> Result<Report, Error> {
    let host = arguments.machine.host()?;
    let bake = arguments.bake()?;
    let output = &arguments.output;
    files::keep_apart(
        arguments.inputs.iter().chain(&arguments.markers),
        [&Some(output.clone()), &arguments.draw],
    )?;
    let draft = Replacement::begin(output)?;
    let drawing = arguments
        .draw
        .as_deref()
        .map(Replacement::begin)
        .transpose()?;
    let geometry = arguments.geometry()?;
    let mut parts = LevelBuilder::new();
    if let Some(mesh) = arguments.inputs.iter().find(|path| !is_a(path, "piece")) {
        parts = bake
            .run(&host, &geometry, progress::bar("Baking"))
            .map_err(in_file(mesh))?;
    } else {
        geometry
            .markers
            .iter()
            .for_each(|marker| parts.add_marker(marker.clone()));
    }
    for path in arguments.inputs.iter().filter(|path| is_a(path, "piece")) {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        if parts.remove_piece(&name).is_some() {
            return Err(in_file(path)("another piece has the same name"));
        }
        parts.set_piece(
            &name,
            LevelBuilder::from_bytes(&files::read(path)?).map_err(in_file(path))?,
        );
    }
    let level = parts.build(&host, progress::bar("Building the level"))?;
    let bytes = if is_a(output, "piece") {
        parts.to_bytes()
    } else {
        level.to_bytes()
    };
    let survey = World::for_tools(&Host::default(), &level)?;
    draft.finish(&bytes)?;
    drawing
        .map(|drawing| drawing.finish(crate::drawing::svg(&survey)?.as_bytes()))
        .transpose()?;
    report(output, &geometry, &level, &survey, bytes.len())
}

fn report(
    output: &std::path::Path,
    geometry: &Geometry,
    level: &Level,
    survey: &World,
    bytes: usize,
) -> Result<Report, Error> {
    let polygons = survey.polygons([0.0; 3], f32::MAX)?;
    let positions = survey.positions([0.0; 3], f32::MAX)?;
    let triangles: usize = geometry
        .meshes
        .iter()
        .filter(|mesh| !mesh.surface.ignored)
        .map(|mesh| mesh.triangles.len())
        .sum();
    let radius = polygons
        .iter()
        .map(|polygon| polygon.radius)
        .fold(f32::MAX, f32::min);
    let area = polygons
        .iter()
        .filter(|polygon| polygon.radius == radius)
        .map(crate::drawing::area)
        .sum::<f64>()
        .round();
    let covers = || {
        positions
            .iter()
            .filter(|position| position.height != CoverHeight::Open)
    };
    let all = covers().count();
    let player_only = covers().filter(|cover| cover.player_only).count();
    let open = positions.len() - all;
    let markers = geometry.markers.len();
    let memory = survey.memory();
    let megabytes = |bytes: usize| (bytes as f64 / 1e3).round() / 1e3;
    let text = format!(
        "{}: {:.1} MB\n\n  From      {triangles} triangles, {markers} markers\n  Navmesh   {area} m² in {} polygons and {} tiles\n  \
         Positions {all} covers, of which {player_only} are for the player only, and {open} in the open\n  Network   {} nodes, {} links, {} static objects\n",
        output.display(),
        megabytes(bytes),
        polygons.len(),
        level.tiles(),
        level.nodes(),
        level.links(),
        level.statics(),
    );
    let json = json!({
        "triangles": triangles, "markers": markers, "tiles": level.tiles(), "polygons": polygons.len(), "walkable_m2": area,
        "covers": all, "player_only_covers": player_only, "open_positions": open,
        "nodes": level.nodes(), "links": level.links(), "static": level.statics(), "bytes": bytes,
        "memory_mb": { "navmesh": megabytes(memory.navmesh), "sight": megabytes(memory.sight), "positions": megabytes(memory.positions) },
    });
    Ok(Report {
        text,
        json,
        passed: true,
    })
}
