//! The built-in deformers' settings.

pub(crate) mod list;

// Each line names a folder and the settings in it. They apply in this order. Scene keys, the schema,
// the studio's controls, shader variants, bakes and the shared tests all go by this list.
list::deformers! {
    pulse: Pulse,
    wave: Wave,
    jelly: Jelly,
    flag: Flag,
    twist: Twist,
    foliage: Foliage,
}
