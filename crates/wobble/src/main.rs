//! The `wobble` program: shows, renders, traces and bakes scenes of live props.

mod app;
mod bake;
mod capture;
mod cli;
mod commands;
mod error;
mod headless;
mod models;
mod output;
mod scene;
mod show;
mod stage;
#[cfg(test)]
mod tests;
mod window;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    match commands::run(cli::Cli::parse().command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
