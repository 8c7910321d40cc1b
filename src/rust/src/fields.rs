//! Reads the fields of an R list without copying them, and makes R vectors.

use extendr_api::prelude::*;
use rustbart_core::data::Matrix;
use rustbart_core::{Error, Result};

use crate::memory::prefer_huge_pages;

/// An R value, with its elements unpacked if it is a list. A field of the wrong type gives an
/// error that holds its name.
pub struct Fields {
    name: &'static str,
    value: Robj,
    elements: Vec<Fields>,
}

impl Fields {
    pub fn new(value: Robj) -> Self {
        Self::named("", value)
    }

    fn named(name: &'static str, value: Robj) -> Self {
        let elements = value
            .as_list()
            .map(|list| list.iter().map(|(name, value)| Self::named(name, value)).collect());
        Self { name, value, elements: elements.unwrap_or_default() }
    }

    /// The elements of a list.
    pub fn elements(&self) -> &[Fields] {
        &self.elements
    }

    /// A field, unless it is absent or `NULL`.
    pub fn optional(&self, name: &str) -> Option<&Self> {
        self.elements.iter().find(|field| field.name == name && !field.value.is_null())
    }

    pub fn get(&self, name: &'static str) -> Result<&Self> {
        self.read(name, Some)
    }

    fn read<'a, T>(
        &'a self,
        name: &'static str,
        convert: impl FnOnce(&'a Self) -> Option<T>,
    ) -> Result<T> {
        self.optional(name).and_then(convert).ok_or(Error::Invalid(name))
    }

    pub fn doubles(&self, name: &'static str) -> Result<&[f64]> {
        self.read(name, |field| field.value.as_real_slice())
    }

    pub fn optional_doubles(&self, name: &'static str) -> Result<Option<&[f64]>> {
        self.optional(name).map(|_| self.doubles(name)).transpose()
    }

    pub fn integers(&self, name: &'static str) -> Result<&[i32]> {
        self.read(name, |field| field.value.as_integer_slice())
    }

    pub fn bytes(&self, name: &'static str) -> Result<&[u8]> {
        self.read(name, |field| field.value.as_raw_slice())
    }

    pub fn text(&self, name: &'static str) -> Result<&str> {
        self.read(name, |field| field.value.as_str())
    }

    pub fn flag(&self, name: &'static str) -> Result<bool> {
        self.read(name, |field| field.value.as_bool())
    }

    pub fn number(&self, name: &'static str) -> Result<f64> {
        self.read(name, |field| {
            field.value.as_real().or_else(|| field.value.as_integer().map(f64::from))
        })
    }

    pub fn count(&self, name: &'static str) -> Result<usize> {
        self.number(name).map(|number| number as usize)
    }

    /// R's positions, which count from 1, counting from 0.
    pub fn positions(&self, name: &'static str) -> Result<Vec<usize>> {
        let position = |&number: &i32| {
            if number > 0 { Ok(number as usize - 1) } else { Err(Error::Invalid(name)) }
        };
        self.integers(name)?.iter().map(position).collect()
    }

    pub fn matrix(&self, name: &'static str) -> Result<Matrix<'_>> {
        let value = &self.get(name)?.value;
        Error::require(value.is_matrix(), name)?;
        Matrix::new(self.doubles(name)?, value.nrows(), value.ncols())
    }
}

/// A matrix for the core to fill. Call this before any thread starts: if R cannot allocate, it
/// jumps over Rust's frames.
pub fn new_matrix(rows: usize, columns: usize) -> RMatrix<f64> {
    let matrix = RMatrix::new(rows, columns);
    prefer_huge_pages(matrix.data());
    matrix
}

pub fn double_vector(values: &[f64]) -> Robj {
    values.iter().collect_robj()
}

/// A matrix with a column for each record.
pub fn record_matrix<const N: usize>(records: &[[i32; N]]) -> RMatrix<i32> {
    let mut matrix = RMatrix::<i32>::new(N, records.len());
    prefer_huge_pages(matrix.data());
    matrix.data_mut().copy_from_slice(records.as_flattened());
    matrix
}
