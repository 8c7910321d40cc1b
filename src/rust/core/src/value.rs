//! Nested, named arrays: the form in which models are described, and results are handed back.
//!
//! Each family and term reads its own fields, so the host needs no code for any of them. A field
//! that is absent or of the wrong type gives an error that holds its name.

use std::borrow::Cow;

use twox_hash::XxHash3_64;

use crate::{Error, Result};

/// An array or a list, owned or borrowed from the host.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value<'a> {
    /// Nothing.
    #[default]
    Null,
    /// Numbers.
    Doubles(Cow<'a, [f64]>),
    /// Numbers column by column, with the counts of rows and of columns.
    Matrix(Cow<'a, [f64]>, [usize; 2]),
    /// Whole numbers or flags. The least `i32` is a missing value.
    Integers(Cow<'a, [i32]>),
    /// Bytes.
    Bytes(Cow<'a, [u8]>),
    /// Pieces of text.
    Texts(Vec<Cow<'a, str>>),
    /// Values with their names, which may be empty.
    List(Vec<(Cow<'a, str>, Value<'a>)>),
}

/// A [`Value::List`], as in `record!(name = "probit", center = 0.0)`.
#[macro_export]
macro_rules! record {
    ($($name:ident = $value:expr),* $(,)?) => {
        $crate::value::Value::List(vec![
            $((stringify!($name).into(), $crate::value::Value::from($value))),*
        ])
    };
}

impl<'a> Value<'a> {
    /// A list without names.
    pub fn list(elements: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::List(elements.into_iter().map(|element| ("".into(), element.into())).collect())
    }

    /// Positions that count from 0, as the host's, which count from 1.
    pub fn from_positions(positions: impl IntoIterator<Item = Option<usize>>) -> Self {
        let number = |position: Option<usize>| position.map_or(i32::MIN, |at| at as i32 + 1);
        crate::memory::collect(positions.into_iter().map(number)).into()
    }

    /// This list with `name` set to `value`.
    pub fn with(self, name: &'a str, value: impl Into<Self>) -> Self {
        let mut fields = if let Self::List(fields) = self { fields } else { Vec::new() };
        fields.retain(|field| field.0 != name);
        fields.push((name.into(), value.into()));
        Self::List(fields)
    }

    /// This with its numbers as bytes, which no way of saving them can round.
    pub fn into_exact(self) -> Self {
        match self {
            Self::Doubles(numbers) => {
                crate::memory::collect(bytes_of(&numbers).iter().copied()).into()
            }
            Self::List(fields) => {
                Self::List(fields.into_iter().map(|(name, v)| (name, v.into_exact())).collect())
            }
            other => other,
        }
    }

    /// A hash of the names, types and contents, in the machine's byte order.
    pub fn hash(&self, seed: u64) -> u64 {
        let add = |kind, bytes| XxHash3_64::oneshot_with_seed(seed.wrapping_add(kind), bytes);
        let text = |hash, text: &str| XxHash3_64::oneshot_with_seed(hash, text.as_bytes());
        match self {
            Self::Null => add(0, &[]),
            Self::Doubles(numbers) | Self::Matrix(numbers, _) => add(1, bytes_of(numbers)),
            Self::Integers(numbers) => add(2, bytemuck::cast_slice(numbers)),
            Self::Bytes(bytes) => add(3, bytes),
            Self::Texts(texts) => texts.iter().fold(add(4, &[]), |hash, each| text(hash, each)),
            Self::List(fields) => {
                let hash = fields.iter().fold(add(5, &[]), |h, (name, v)| v.hash(text(h, name)));
                text(hash, "end")
            }
        }
    }

    /// The elements of a list.
    pub fn elements(&self) -> impl ExactSizeIterator<Item = &Self> + Clone {
        self.fields().iter().map(|field| &field.1)
    }

    fn fields(&self) -> &[(Cow<'a, str>, Self)] {
        if let Self::List(fields) = self { fields } else { &[] }
    }

    /// A field, unless it is absent or null.
    pub fn find(&self, name: &str) -> Option<&Self> {
        let field = self.fields().iter().find(|field| field.0 == name);
        field.map(|field| &field.1).filter(|value| !matches!(value, Self::Null))
    }

    /// What `read`, one of the methods below, gives for a field that need not be there.
    pub fn optional<'b, T>(
        &'b self,
        name: &'static str,
        read: impl FnOnce(&'b Self, &'static str) -> Result<T>,
    ) -> Result<Option<T>> {
        self.find(name).map(|_| read(self, name)).transpose()
    }

    /// A field of any type.
    pub fn get(&self, name: &'static str) -> Result<&Self> {
        self.find(name).ok_or(Error::Invalid(name))
    }

    /// A field of numbers, also after [`Self::into_exact`].
    pub fn doubles(&self, name: &'static str) -> Result<&[f64]> {
        match self.get(name)? {
            Self::Doubles(numbers) | Self::Matrix(numbers, _) => Ok(numbers),
            Self::Bytes(bytes) if bytes.is_empty() => Ok(&[]),
            Self::Bytes(bytes) => bytemuck::try_cast_slice(bytes).map_err(|_| Error::Invalid(name)),
            _ => Err(Error::Invalid(name)),
        }
    }

    /// A field that, if it is there, has a finite number for each of `rows` rows.
    pub fn by_row(&self, name: &'static str, rows: usize) -> Result<Option<&[f64]>> {
        let numbers = self.optional(name, Self::doubles)?;
        let usable = |all: &[f64]| all.len() == rows && all.iter().all(|each| each.is_finite());
        Error::require(numbers.is_none_or(usable), name).map(|()| numbers)
    }

    /// A field of whole numbers.
    pub fn integers(&self, name: &'static str) -> Result<&[i32]> {
        if let Self::Integers(all) = self.get(name)? { Ok(all) } else { Err(Error::Invalid(name)) }
    }

    /// A field of positions that count from 1, counting from 0.
    pub fn positions(&self, name: &'static str) -> Result<Vec<usize>> {
        let numbers = self.integers(name)?;
        Error::require(numbers.iter().all(|&number| number > 0), name)?;
        Ok(crate::memory::collect(numbers.iter().map(|&number| number as usize - 1)))
    }

    /// A field of bytes.
    pub fn bytes(&self, name: &'static str) -> Result<&[u8]> {
        if let Self::Bytes(bytes) = self.get(name)? { Ok(bytes) } else { Err(Error::Invalid(name)) }
    }

    /// A field of one piece of text.
    pub fn text(&self, name: &'static str) -> Result<&str> {
        match self.get(name)? {
            Self::Texts(texts) if texts.len() == 1 => Ok(&texts[0]),
            _ => Err(Error::Invalid(name)),
        }
    }

    /// A field of one number, whole or not.
    pub fn number(&self, name: &'static str) -> Result<f64> {
        match (self.doubles(name), self.integers(name)) {
            (Ok(&[number]), _) => Ok(number),
            (_, Ok(&[number])) if number != i32::MIN => Ok(number.into()),
            _ => Err(Error::Invalid(name)),
        }
    }

    /// A field of one count.
    pub fn count(&self, name: &'static str) -> Result<usize> {
        self.number(name).map(|number| number as usize)
    }

    /// The field `seed`, which comes as two halves of 32 bits.
    pub fn seed(&self) -> Result<u64> {
        Ok(self.doubles("seed")?.iter().fold(0, |seed, &half| seed << 32 | half as u64))
    }

    /// Whether a field is there, and true.
    pub fn flag(&self, name: &'static str) -> bool {
        self.number(name).is_ok_and(|number| number != 0.0)
    }
}

fn bytes_of(numbers: &[f64]) -> &[u8] {
    bytemuck::cast_slice(numbers)
}

macro_rules! conversions {
    ($($from:ty => $convert:expr),* $(,)?) => {$(
        impl<'a> From<$from> for Value<'a> {
            fn from(value: $from) -> Self {
                $convert(value)
            }
        }
    )*};
}

conversions! {
    Vec<f64> => |all: Vec<f64>| Value::Doubles(all.into()),
    &'a [f64] => |all: &'a [f64]| Value::Doubles(all.into()),
    Vec<i32> => |all: Vec<i32>| Value::Integers(all.into()),
    Vec<u8> => |all: Vec<u8>| Value::Bytes(all.into()),
    Vec<String> => |all: Vec<String>| Value::Texts(all.into_iter().map(Cow::from).collect()),
    &'a str => |text: &'a str| Value::Texts(vec![text.into()]),
    String => |text| Value::from(vec![text]),
    f64 => |number| Value::from(vec![number]),
    usize => |count| Value::from(vec![count as i32]),
    bool => |flag| Value::from(usize::from(flag)),
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}
