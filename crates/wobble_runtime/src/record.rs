//! Records: the numbers that a shader needs of one prop, with the same named fields in Rust and in WGSL.

use std::fmt::Write;

use glam::{Vec3, Vec4};

/// Numbers that go to a shader through the table. [`record!`](crate::record!) implements it.
pub trait Record: Copy + Send + Sync + 'static {
    #[doc(hidden)]
    const LAYOUT: Layout;

    #[doc(hidden)]
    fn write(&self, floats: &mut [f32]);

    #[doc(hidden)]
    fn read(floats: &[f32]) -> Self;
}

/// Defines a struct that is a [`Record`], from which its WGSL struct and loader are made.
///
/// A field is an `f32`, a `Vec3`, or an array of `f32`s or of other records. Fields are packed in
/// order, four floats to a texel, so put an `f32` after each `Vec3`. The WGSL struct has no arrays,
/// as loading them whole would be slow. It has an `address` in their place, and item `i` of the
/// field `dents` of `PutRecord` is `read_put_record_dents(put.address, i)`.
#[macro_export]
macro_rules! record {
    ($(#[$meta:meta])* $visibility:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field_visibility:vis $field:ident: $type:ty),+ $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug)]
        $visibility struct $name {
            $($(#[$field_meta])* $field_visibility $field: $type),+
        }

        impl $crate::Record for $name {
            const LAYOUT: $crate::Layout = $crate::Layout::Struct(
                stringify!($name),
                &[$((stringify!($field), <$type as $crate::Record>::LAYOUT)),+],
            );

            #[inline]
            fn write(&self, floats: &mut [f32]) {
                let end = 0;
                $(
                    let len = const { <$type as $crate::Record>::LAYOUT.floats() };
                    let start = $crate::Layout::start_after(end, len);
                    let end = start + len;
                    $crate::Record::write(&self.$field, &mut floats[start..end]);
                )+
            }

            #[inline]
            fn read(floats: &[f32]) -> Self {
                let mut end = 0;
                let mut next = |len: usize| {
                    end = $crate::Layout::start_after(end, len) + len;
                    &floats[end - len..end]
                };
                Self { $($field: $crate::Record::read(next(const { <$type as $crate::Record>::LAYOUT.floats() }))),+ }
            }
        }
    };
}

/// How a record lies in the table.
#[derive(Clone, Copy, Debug)]
pub enum Layout {
    /// One float.
    Float,
    /// Three floats in one texel.
    Vector,
    /// Whole texels that hold this many items.
    Array(&'static Layout, usize),
    /// Whole texels, with the struct's name and its fields.
    Struct(&'static str, &'static [(&'static str, Layout)]),
}

impl Record for f32 {
    const LAYOUT: Layout = Layout::Float;

    #[inline]
    fn write(&self, floats: &mut [f32]) {
        floats[0] = *self;
    }

    fn read(floats: &[f32]) -> Self {
        floats[0]
    }
}

impl Record for Vec3 {
    const LAYOUT: Layout = Layout::Vector;

    #[inline]
    fn write(&self, floats: &mut [f32]) {
        self.write_to_slice(floats);
    }

    fn read(floats: &[f32]) -> Self {
        Self::from_slice(floats)
    }
}

impl<T: Record, const N: usize> Record for [T; N] {
    const LAYOUT: Layout = {
        assert!(
            matches!(T::LAYOUT, Layout::Float | Layout::Struct(..)),
            "arrays hold floats or records"
        );
        Layout::Array(&T::LAYOUT, N)
    };

    #[inline]
    fn write(&self, floats: &mut [f32]) {
        let places = floats.chunks_exact_mut(const { T::LAYOUT.floats() });
        self.iter().zip(places).for_each(|(item, floats)| item.write(floats));
    }

    fn read(floats: &[f32]) -> Self {
        std::array::from_fn(|index| T::read(&floats[index * T::LAYOUT.floats()..]))
    }
}

/// Writes a record at the start of `texels`.
pub(crate) fn pack(record: &impl Record, texels: &mut [Vec4]) {
    record.write(bytemuck::cast_slice_mut(texels));
}

/// Adds a record to the end of `texels`.
#[inline]
pub(crate) fn append<R: Record>(record: &R, texels: &mut Vec<Vec4>) {
    let start = texels.len();
    texels.resize(start + const { R::LAYOUT.texels() }, Vec4::ZERO);
    pack(record, &mut texels[start..]);
}

/// Reads the record that starts at a texel, unless there are too few.
pub(crate) fn unpack<R: Record>(texels: &[Vec4], start: usize) -> Option<R> {
    texels
        .get(start..start + const { R::LAYOUT.texels() })
        .map(|own| R::read(bytemuck::cast_slice(own)))
}

impl Layout {
    /// Where a field of `len` floats starts. One that does not fit in a begun texel takes the next.
    #[inline]
    pub const fn start_after(end: usize, len: usize) -> usize {
        if end % 4 + len > 4 { end.next_multiple_of(4) } else { end }
    }

    /// With the padding at its end.
    pub const fn floats(&self) -> usize {
        match self {
            Self::Float => 1,
            Self::Vector => 3,
            Self::Array(item, count) => (item.floats() * *count).next_multiple_of(4),
            Self::Struct(_, fields) => {
                let (mut end, mut index) = (0, 0);
                while index < fields.len() {
                    let len = fields[index].1.floats();
                    (end, index) = (Self::start_after(end, len) + len, index + 1);
                }
                end.next_multiple_of(4)
            }
        }
    }

    pub(crate) const fn texels(&self) -> usize {
        self.floats().div_ceil(4)
    }

    /// A struct's name as WGSL functions have it: `WaveRecord` is `wave_record`.
    pub(crate) fn snake_name(&self) -> String {
        let Self::Struct(name, _) = self else {
            return String::new();
        };
        let words = name.replace(char::is_uppercase, "_");
        let letters = name.chars().zip(words.chars()).enumerate().flat_map(|(at, (own, mark))| {
            (mark != own && at > 0).then_some('_').into_iter().chain(own.to_lowercase())
        });
        letters.collect()
    }

    /// Each field of a struct, with its first float.
    fn fields(&self) -> impl Iterator<Item = (&'static str, Layout, usize)> {
        let fields = if let Self::Struct(_, fields) = *self { fields } else { &[] };
        fields.iter().scan(0, |end, &(name, layout)| {
            let start = Self::start_after(*end, layout.floats());
            *end = start + layout.floats();
            Some((name, layout, start))
        })
    }

    /// The texels up to the last that holds a field which is not an array.
    fn head_texels(&self) -> usize {
        let plain = self.fields().filter(|(_, layout, _)| !matches!(layout, Self::Array(..)));
        plain.map(|(_, _, start)| start / 4 + 1).max().unwrap_or(1)
    }

    /// The WGSL struct, those of its arrays' items, and for each an `unpack_*` that takes texels.
    pub(crate) fn declarations(&self) -> String {
        let Self::Struct(name, _) = self else {
            return String::new();
        };
        let (mut wgsl, mut members, mut values) = (String::new(), String::new(), Vec::new());
        for (field, layout, start) in self.fields() {
            let (kind, len) = match layout {
                Self::Float => ("f32", 1),
                Self::Vector => ("vec3<f32>", 3),
                Self::Array(item, _) => {
                    wgsl += &item.declarations();
                    continue;
                }
                Self::Struct(..) => continue,
            };
            let _ = writeln!(members, "    {field}: {kind},");
            values.push(format!("texels[{}].{}", start / 4, &"xyzw"[start % 4..][..len]));
        }
        let (snake, head, values) = (self.snake_name(), self.head_texels(), values.join(", "));
        wgsl + &format!(
            "struct {name} {{\n    address: u32,\n{members}}}\n\
            fn unpack_{snake}(address: u32, texels: array<vec4<f32>, {head}>) -> {name} {{\n    \
            return {name}(address, {values});\n}}\n"
        )
    }

    /// `read_*` for the struct and for its arrays' items. They call the engine's `texel(u32)`.
    pub(crate) fn readers(&self) -> String {
        let Self::Struct(name, _) = self else {
            return String::new();
        };
        let (snake, mut wgsl) = (self.snake_name(), String::new());
        for (field, layout, start) in self.fields() {
            let (Self::Array(item, _), first) = (layout, start / 4) else {
                continue;
            };
            let (kind, value) = match item {
                Self::Struct(kind, _) => {
                    let (item, texels) = (item.snake_name(), item.texels());
                    (*kind, format!("read_{item}(address + {first}u + {texels}u * index)"))
                }
                _ => ("f32", format!("texel(address + {first}u + index / 4u)[index % 4u]")),
            };
            let _ = writeln!(
                wgsl,
                "{}fn read_{snake}_{field}(address: u32, index: u32) -> {kind} {{\n    return {value};\n}}",
                item.readers()
            );
        }
        let texels: Vec<String> =
            (0..self.head_texels()).map(|at| format!("texel(address + {at}u)")).collect();
        wgsl + &format!(
            "fn read_{snake}(address: u32) -> {name} {{\n    return unpack_{snake}(address, array({}));\n}}\n",
            texels.join(", ")
        )
    }
}
