use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Plain solids are a metre across and centred. Props are life-size and stand on their origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    /// A sphere.
    Sphere,
    /// A cube with hard edges.
    Cube,
    /// An upright cylinder.
    Cylinder,
    /// A ring that lies flat.
    Torus,
    /// A square of two triangles that faces +Z.
    Plane,
    /// A wine bottle, 30 cm tall and modelled shut, with the part `Glass`.
    Bottle,
    /// A round flask, 24 cm tall, with the parts `Glass`, `Cork` and `Collar`.
    Flask,
    /// A conical flask, 20 cm tall, with the parts `Glass` and `Cork`.
    Cone,
    /// An open tumbler, 14 cm tall, with the part `Glass`.
    Tumbler,
    /// An open wine glass, 19 cm tall, with the part `Glass`.
    Goblet,
    /// A jar, 12 cm tall, with the parts `Glass` and `Lid`.
    Jar,
    /// A glass ball on a stand, 25 cm tall, with the parts `Glass` and `Stand`.
    Globe,
    /// A flag on a pole 2 m tall, with the parts `Cloth`, `Pole` and `Finial`.
    Flag,
    /// A moulded jelly, 16 cm tall.
    Pudding,
    /// A plate, 36 cm across, whose well is at its origin.
    Plate,
    /// A stone head, a metre tall, with the parts `Head`, `Eyes` and `Teeth`.
    Face,
    /// A light pennant on a pole 50 cm tall, for crowds, with the parts `Cloth` and `Pole`.
    Pennant,
    /// A light bottle, 24 cm tall, for crowds, with the part `Glass`.
    Vial,
    /// A light jelly, 14 cm tall, for crowds.
    Gumdrop,
    /// A patch of wheat, 80 cm square and a metre tall.
    Wheat,
    /// A corked wine bottle, 31 cm tall, with the parts `Glass`, `Label`, `Band` and `Foil`.
    WineBottle,
    /// A square decanter with thick walls, 22 cm tall, with the parts `Glass` and `Stopper`.
    Decanter,
    /// A lemon that lies on its side, 8 cm long.
    Lemon,
    /// A cherry with its stalk, 5 cm tall.
    Cherry,
    /// A pile of three books, 22 cm long and 10 cm tall.
    Books,
    /// An open glass tank, 70 cm long and 24 cm tall, with the part `Glass`.
    Tank,
    /// A shallow glass on a stem, 11 cm tall and 9 cm wide, with the part `Glass`.
    Coupe,
    /// A teapot, 15 cm tall and modelled shut, whose spout points along +X, with the parts `Body`, `Spout`, `Handle` and `Lid`.
    Teapot,
    /// A funnel, 10 cm tall, with the part `Glass`.
    Funnel,
    /// A ladle, 25 cm tall, whose bowl is at its origin, with the parts `Bowl` and `Handle`.
    Ladle,
    /// A ship 6 m long that points along +X, with the parts `Hull`, `Trim`, `Spars`, `Sails`, `Stripes` and `Pennants`.
    Ship,
    /// A figure 1.7 m tall that faces +Z, with the parts `Body`, `Tunic`, `Helmet` and `Cape`, and the animation `Run`.
    Runner,
}
