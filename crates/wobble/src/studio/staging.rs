//! Keeps what is on show in step with the document, and falls back where that cannot be shown.

use std::path::PathBuf;

use bevy::prelude::*;
use serde_json::json;

use super::Studio;
use super::document::{Document, Draft};
use super::storage::absolute;
use crate::error::{Failure, Outcome};
use crate::scene::{Scene, Source, edit};
use crate::show::{Phase, Show};
use crate::stage::Focus;

#[derive(Default)]
pub(super) struct Staging {
    /// The last scene that played.
    last_good: Option<Scene>,
    /// Whether what is on show has played since it last changed.
    is_noted: bool,
    /// Whether `last_good` is being opened again, and has not played yet.
    is_falling_back: bool,
    /// The document to go back to, if the one that is being opened fails.
    previous: Option<Box<Document>>,
    /// The movement that shows a model's effect off is known once it plays, and goes in its text then.
    awaits_showcase: bool,
    /// Where the user had the camera, while the stage is built again.
    view: Option<(Transform, Vec3)>,
    /// Why the document is not what is on show.
    pub problem: Option<Failure>,
}

impl Staging {
    pub fn open(
        world: &mut World,
        source: Source,
        old: Option<(&Document, &Staging)>,
    ) -> Outcome<(Document, Self)> {
        let named = |stem: &str| PathBuf::from(format!("{stem}.wobble.toml"));
        let (document, showcase) = match source {
            Source::File(path) => (Document::open(path)?, None),
            Source::Gallery(entry) => (
                Document::new(named(entry.name), Draft { text: entry.text.into(), ..default() })?,
                None,
            ),
            Source::Model(mut scene) => {
                scene.folder = absolute(&scene.folder.join("."))?.components().collect();
                let path = scene.folder.join(named(&scene.object[0].name));
                (
                    Document::new(path, Draft { text: edit::text_of(&scene), ..default() })?,
                    Some(*scene),
                )
            }
        };
        let staging = Self {
            last_good: old.and_then(|(_, staging)| staging.last_good.clone()),
            previous: old.map(|(document, _)| document.clone().into()),
            awaits_showcase: showcase.is_some(),
            ..default()
        };
        Show::open(world, showcase.unwrap_or_else(|| document.scene.clone()), true);
        Ok((document, staging))
    }

    fn keep_view(&mut self, world: &mut World) {
        let now = world.query::<(&Transform, &Focus)>().single(world).ok();
        self.view = now.map(|(place, focus)| (*place, focus.0)).or(self.view);
    }
}

impl Studio {
    pub(super) fn restart(&mut self, world: &mut World) {
        self.staging.keep_view(world);
        (self.staging.is_noted, self.timeline.wanted) = (false, None);
        Show::open(world, world.resource::<Show>().scene.clone(), true);
    }

    pub(super) fn restage(&mut self, world: &mut World) {
        if std::mem::take(&mut self.document.changed) {
            let scene = self.document.scene.clone();
            if json!(scene.camera) == json!(world.resource::<Show>().scene.camera) {
                self.staging.keep_view(world);
            }
            (self.staging.awaits_showcase, self.staging.is_noted) = (false, false);
            // A show that was scrubbed to a time is taken there again, as the edit may change how it got there.
            let time = Show::end_replay(world);
            self.timeline.wanted = self.timeline.wanted.or(time).filter(|_| self.playback.paused);
            self.staging.problem = Show::retune(world, scene).err();
        }
        match world.resource::<Show>().phase.clone() {
            Phase::Playing if self.staging.is_noted => {}
            Phase::Playing => self.note_playing(world),
            Phase::Failed(failure) => self.fall_back(world, failure),
            _ => self.staging.is_noted = false,
        }
        // Only a trace reads them.
        world.resource_mut::<Show>().pokes.clear();
    }

    fn note_playing(&mut self, world: &mut World) {
        let (staging, scene) = (&mut self.staging, &world.resource::<Show>().scene);
        if std::mem::take(&mut staging.awaits_showcase)
            && let Ok(document) = Document::new(
                self.document.path.clone(),
                Draft { text: edit::text_of(scene), ..default() },
            )
        {
            self.document = document;
        }
        if staging.problem.is_none() {
            staging.last_good = Some(scene.clone());
        }
        (staging.previous, staging.is_noted, staging.is_falling_back) = (None, true, false);
        let mut cameras = world.query::<(&mut Transform, &mut GlobalTransform, &mut Focus)>();
        if let (Some(view), Ok((mut place, mut pose, mut focus))) =
            (staging.view.take(), cameras.single_mut(world))
        {
            (*place, *pose, focus.0) = (view.0, view.0.into(), view.1);
        }
    }

    fn fall_back(&mut self, world: &mut World, failure: Failure) {
        // Its own files may have gone since it played.
        self.staging.last_good.take_if(|_| self.staging.is_falling_back);
        let Some(scene) = self.staging.last_good.clone() else {
            // With nothing to show, the studio ends as any command would, unless that would lose work.
            if self.document.is_unsaved() {
                self.staging.problem = Some(failure);
            } else {
                self.ending = Some(Err(failure));
            }
            return;
        };
        self.staging.awaits_showcase = false;
        match self.staging.previous.take() {
            Some(previous) => (self.document, self.notice) = (*previous, Some(Err(failure))),
            None => self.staging.problem = Some(failure),
        }
        (self.staging.is_falling_back, self.staging.is_noted) = (true, false);
        Show::open(world, scene, true);
    }
}
