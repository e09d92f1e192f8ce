// Reads a deformed prop's record from the table. `deform/shader.rs` adds the runtime's WGSL to this.

#import wobble::table::texel

// Where the pulse is in its beat, from 0 to 1.
fn beat(record: u32) -> f32 {
#ifdef WOBBLE_PULSE
    return read_pulse_record(pulse_address(record)).beat;
#else
    return 0.0;
#endif
}

