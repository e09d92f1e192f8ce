//! What follows from the list of deformers.

pub use super::generated::Effects;
pub(crate) use super::generated::built_in;

/// Each type has the public fields `part` and `mask`, and its `NAME` is its folder's.
macro_rules! deformers {
    ($($name:ident: $settings:ident,)+) => {
        $(
            mod $name;
            pub use $name::*;
        )+

        /// Runs code once for each built-in deformer, in order, with the given name standing for its type.
        ///
        /// ```
        /// # use wobble_runtime::{deform::Deformer, each_deformer};
        /// let mut names = Vec::new();
        /// each_deformer!(D => names.push(D::NAME));
        /// assert!(names.contains(&"wave"));
        /// ```
        #[macro_export]
        macro_rules! each_deformer {
            ($alias:ident => $body:expr) => {{$({
                type $alias = $crate::deformers::$settings;
                $body;
            })+}};
        }

        mod generated {
            use std::any::Any;

            use crate::deform::{Deformer, Kind, Traits};
            use crate::liquid::Liquid;
            use crate::mask::Mask;
            use crate::prelude::*;

            pub(crate) fn built_in() -> Vec<Kind> {
                vec![$(Kind::of::<super::$settings>()),+]
            }

            /// One object's built-in effects, by their keys in a scene file.
            #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
            #[serde(default)]
            #[non_exhaustive]
            pub struct Effects {
                /// Liquid in it.
                pub liquid: Option<Liquid>,
                $(
                    /// A deformer.
                    pub $name: Option<super::$settings>,
                )+
            }

            impl Effects {
                /// The deformers' keys, in the order that they apply.
                pub const DEFORMERS: &[&str] = &[$(super::$settings::NAME),+];

                /// Just the deformer with this key, set so that it shows itself at once.
                pub fn showcase(key: &str) -> Self {
                    Self {
                        liquid: None,
                        $($name: (key == super::$settings::NAME).then(|| super::$settings::default().showcase()),)+
                    }
                }

                /// The settings of this type.
                pub fn get<E: 'static>(&self) -> Option<&E> {
                    let all: &[&dyn Any] = &[&self.liquid, $(&self.$name),+];
                    all.iter().find_map(|&field| field.downcast_ref::<Option<E>>())?.as_ref()
                }

                /// Gives `part` to each effect that names none of its own.
                #[must_use]
                pub fn on_part(mut self, part: Option<&str>) -> Self {
                    let parts = [self.liquid.as_mut().map(|it| &mut it.part), $(self.$name.as_mut().map(|it| &mut it.part)),+];
                    for own in parts.into_iter().flatten().filter(|own| own.is_none()) {
                        *own = part.map(str::to_owned);
                    }
                    self
                }

                /// The deformers' masks, to load what they name.
                pub fn masks_mut(&mut self) -> impl Iterator<Item = &mut Mask> {
                    [$(self.$name.as_mut().and_then(|it| it.mask.as_mut())),+].into_iter().flatten()
                }

                /// What a tool needs to know of each deformer that is there.
                pub fn deformers(&self) -> impl Iterator<Item = Traits> + use<> {
                    [$(self.$name.as_ref().map(Traits::of)),+].into_iter().flatten()
                }
            }
        }
    };
}
pub(super) use deformers;
