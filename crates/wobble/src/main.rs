//! The `wobble` program: shows, renders, traces and bakes scenes of live props.

mod app;
mod bake;
mod capture;
mod cli;
mod codec;
mod commands;
mod error;
mod glb;
mod headless;
mod inputs;
mod limits;
mod models;
mod output;
mod paths;
mod scene;
mod screen;
mod show;
mod stage;
mod studio;
#[cfg(test)]
mod tests;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    // A web page has no command line.
    let command = if cfg!(target_family = "wasm") { None } else { cli::Cli::parse().command };
    output::finish_before_interrupts();
    match commands::run(command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
