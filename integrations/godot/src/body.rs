//! The capsule that stands for a real object.

use godot::classes::{CapsuleShape3D, CharacterBody3D, CollisionShape3D};
use godot::prelude::*;
use populace::{CommandId, Intent, Pose};

/// The capsule's size in metres. It is the default size of a type and of a bake.
const RADIUS: f32 = 0.3;
const HEIGHT: f32 = 1.8;

/// An action that a body plays. A timer stands in for its animation.
pub struct Action {
    pub command: CommandId,
    pub seconds_left: f32,
}

pub struct Body {
    /// The node's origin is at the feet, as a pose is.
    pub node: Gd<CharacterBody3D>,
    pub action: Option<Action>,
}

impl Body {
    pub fn new(parent: &mut Gd<Node3D>, pose: &Pose) -> Self {
        let mut capsule = CapsuleShape3D::new_gd();
        capsule.set_radius(RADIUS);
        capsule.set_height(HEIGHT);
        let mut shape = CollisionShape3D::new_alloc();
        shape.set_shape(&capsule);
        shape.set_position(Vector3::UP * HEIGHT / 2.0);
        let mut node = CharacterBody3D::new_alloc();
        node.add_child(&shape);
        // By default a body climbs a slope more slowly than it is asked to.
        node.set_floor_constant_speed_enabled(true);

        let mut body = Self { node, action: None };
        body.place(pose);
        parent.add_child(&body.node);
        body
    }

    pub fn position(&self) -> Vector3 {
        self.node.get_position()
    }

    /// A node's forward axis is -Z.
    pub fn facing(&self) -> Vector3 {
        -self.node.get_basis().col_c()
    }

    pub fn place(&mut self, pose: &Pose) {
        self.node.set_position(Vector3::from_array(pose.position));
        self.face(pose.facing);
    }

    /// Moves for one physics frame. The intent gives the level velocity, and gravity and the floor give the height.
    pub fn follow(&mut self, intent: &Intent, seconds: f32) {
        let mut velocity = Vector3::from_array(intent.velocity);
        velocity.y = if self.node.is_on_floor() {
            0.0
        } else {
            self.node.get_velocity().y + self.node.get_gravity().y * seconds
        };
        self.node.set_velocity(velocity);
        self.node.move_and_slide();
        self.face(intent.facing);
    }

    fn face(&mut self, facing: [f32; 3]) {
        self.node
            .set_basis(Basis::looking_at(Vector3::from_array(facing)));
    }
}
