//! A Godot 4 host. Each real NPC is a `CharacterBody3D` that follows its intent under Godot's physics.
//!
//! `host` and `body` are what a game needs. The other modules play and check three scenes.

mod body;
mod checks;
mod host;
mod scenes;
mod trial;

use godot::prelude::*;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

struct Extension;

// SAFETY: the extension has no unsafe code of its own, and calls Godot only from the main thread.
#[gdextension]
unsafe impl ExtensionLibrary for Extension {}
