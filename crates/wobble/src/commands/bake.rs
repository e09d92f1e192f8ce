pub(super) fn run(_: crate::scene::Scene, _: &std::path::Path, _: f64) -> crate::error::Outcome {
    Ok(())
}
