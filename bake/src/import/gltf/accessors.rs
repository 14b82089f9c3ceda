//! The numbers in the buffers of a glTF file.

use gltf::json::accessor::{ComponentType, Type};
use gltf::json::validation::Checked;

use super::MOST;
use super::file::File;

/// The most items that the accessors of a file can claim with no data behind them.
const MOST_ZEROS: usize = 1 << 20;
/// The most items that are read from one file. Morph targets and skins can name one accessor any number of times.
const MOST_ITEMS: usize = 6 * MOST;

impl File<'_> {
    /// The items of an accessor, which must have `N` numbers each.
    pub(super) fn numbers<const N: usize>(&self, number: usize) -> Result<Vec<[f64; N]>, String> {
        let damaged = || format!("accessor {number} is damaged");
        let accessor = self.root.accessors.get(number).ok_or_else(damaged)?;
        let (
            Checked::Valid(component),
            Checked::Valid(shape @ (Type::Scalar | Type::Vec3 | Type::Vec4 | Type::Mat4)),
        ) = (accessor.component_type, accessor.type_)
        else {
            return Err(damaged());
        };
        let count = usize::try_from(accessor.count.0)
            .ok()
            .filter(|&count| count <= 3 * MOST && shape.multiplicity() == N)
            .ok_or_else(damaged)?;
        self.items.set(self.items.get() + count);
        if self.items.get() > MOST_ITEMS {
            return Err(format!("the limit is {MOST} triangles"));
        }
        let component = component.0;
        let is_share = accessor.normalized;
        let offset = accessor.byte_offset.map_or(0, |offset| offset.0);
        let mut items = match accessor.buffer_view {
            Some(view) => self.read(view.value(), offset, component, is_share, count)?,
            None => {
                self.zeros.set(self.zeros.get() + count);
                if self.zeros.get() > MOST_ZEROS {
                    return Err(format!(
                        "accessor {number} has no data: the limit is {MOST_ZEROS} such items"
                    ));
                }
                vec![[0.0; N]; count]
            }
        };
        if let Some(sparse) = &accessor.sparse {
            let Checked::Valid(index) = sparse.indices.component_type else {
                return Err(damaged());
            };
            let changed = sparse.count.0 as usize;
            let places = self.read::<1>(
                sparse.indices.buffer_view.value(),
                sparse.indices.byte_offset.0,
                index.0,
                false,
                changed,
            )?;
            for ([place], item) in places.into_iter().zip(self.read(
                sparse.values.buffer_view.value(),
                sparse.values.byte_offset.0,
                component,
                is_share,
                changed,
            )?) {
                *items.get_mut(place as usize).ok_or_else(damaged)? = item;
            }
        }
        Ok(items)
    }

    fn read<const N: usize>(
        &self,
        number: usize,
        offset: u64,
        component: ComponentType,
        is_share: bool,
        count: usize,
    ) -> Result<Vec<[f64; N]>, String> {
        let short =
            || format!("buffer view {number} does not exist, or runs past the end of its data");
        let view = self.root.buffer_views.get(number).ok_or_else(short)?;
        let buffer = self
            .buffers
            .get(view.buffer.value())
            .ok_or_else(short)?
            .as_deref()
            .map_err(String::clone)?;
        let bytes = buffer
            .get(view.byte_offset.map_or(0, |offset| offset.0) as usize..)
            .and_then(|rest| {
                rest.get(..view.byte_length.0 as usize)?
                    .get(offset as usize..)
            });
        let bytes = bytes.ok_or_else(short)?;
        let size = component.size();
        let stride = view.byte_stride.map_or(0, |stride| stride.0).max(N * size);
        let number = |bytes: &[u8]| {
            let (value, most) = match (component, bytes) {
                (ComponentType::F32, &[a, b, c, d]) => {
                    return f32::from_le_bytes([a, b, c, d]).into();
                }
                (ComponentType::I16, &[a, b]) => (i16::from_le_bytes([a, b]).into(), 32_767.0),
                (ComponentType::I8, &[a]) => (f64::from(a as i8), 127.0),
                _ => bytes.iter().rev().fold((0.0, 0.0), |(value, most), &byte| {
                    (value * 256.0 + f64::from(byte), most * 256.0 + 255.0)
                }),
            };
            if is_share {
                (value / most).max(-1.0)
            } else {
                value
            }
        };
        let item = |nth: usize| {
            bytes
                .get(nth.checked_mul(stride)?..)?
                .get(..N * size)
                .map(|item| std::array::from_fn(|axis| number(&item[axis * size..][..size])))
        };
        (0..count)
            .map(item)
            .collect::<Option<_>>()
            .ok_or_else(short)
    }
}
