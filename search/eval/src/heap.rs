//! Compact trees: fixed ones, which never move, and a run's own, which are reclaimed.

/// A tree, or a marker on the machine's stack. The low two bits give the kind, and the rest the
/// place of the cell: below zero if it is fixed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Value(u32);

pub(crate) const LEAF: u32 = 0;
pub(crate) const STEM: u32 = 1;
pub(crate) const FORK: u32 = 2;
const MARKER: u32 = 3;

impl Value {
    pub(crate) const LEAF: Value = Value(0);

    /// A number that the collector passes over.
    pub(crate) const fn marker(number: u32) -> Value {
        Value(number << 2 | MARKER)
    }

    /// The number in a marker.
    #[inline]
    pub(crate) fn number(self) -> u32 {
        self.0 >> 2
    }

    #[inline]
    pub(crate) fn kind(self) -> u32 {
        self.0 & 3
    }

    /// For a fixed stem or fork, how many were fixed before it.
    #[inline]
    pub(crate) fn fixed_index(self) -> Option<usize> {
        (self.place() < 0).then_some(!self.place() as usize)
    }

    #[inline]
    fn at(place: isize, kind: u32) -> Value {
        Value((place as u32) << 2 | kind)
    }

    #[inline]
    fn place(self) -> isize {
        (self.0 as i32 >> 2) as isize
    }
}

/// A stem, whose child is `left`, or a fork. A fork may be a closure: then `left` is a marker with
/// the number of a template, and `right` is a list of the values for its holes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    pub(crate) left: Value,
    pub(crate) right: Value,
}

impl Cell {
    /// The template of a closure.
    #[inline]
    pub(crate) fn template(self) -> Option<usize> {
        (self.left.kind() == MARKER).then_some(self.left.number() as usize)
    }
}

const BLANK: Cell = Cell { left: Value::LEAF, right: Value::LEAF };
/// In `right`, says that the collector has moved the cell to `left`.
const MOVED: Value = Value::marker(0);
/// How many new cells it takes to start a collection. They fit in a core's own cache.
const NURSERY: usize = 1 << 15;

/// The fixed cells grow down from `origin`, and the run's own grow up from it.
#[derive(Debug, Default)]
pub(crate) struct Heap {
    cells: Vec<Cell>,
    origin: usize,
    /// The count of nodes in each fixed tree, up to 255.
    sizes: Vec<u8>,
    /// How many of the run's cells have outlived a collection. No cell points to a younger one.
    old: usize,
    /// How many were live at the last full collection.
    live: usize,
    survivors: Vec<Cell>,
    /// Room for the parts of a template that is being built.
    pub(crate) scratch: Vec<Value>,
}

impl Heap {
    #[inline]
    pub(crate) fn cell(&self, value: Value) -> Cell {
        self.cells[self.origin.wrapping_add_signed(value.place())]
    }

    #[inline]
    pub(crate) fn build(&mut self, kind: u32, left: Value, right: Value) -> Value {
        let value = Value::at(self.cells.len().wrapping_sub(self.origin) as isize, kind);
        self.cells.push(Cell { left, right });
        value
    }

    /// A stem or fork of fixed children that lasts as long as the heap.
    pub(crate) fn fix(&mut self, kind: u32, left: Value, right: Value) -> Value {
        if self.fixed() == self.origin {
            let room = self.origin.max(256);
            assert!(self.origin + room <= 1 << 29, "fewer than 2^29 nodes in the inputs");
            self.cells.splice(0..0, std::iter::repeat_n(BLANK, room));
            self.origin += room;
        }
        let below = self.size(left).saturating_add(if kind == FORK { self.size(right) } else { 0 });
        self.sizes.push(below.saturating_add(1));
        let value = Value::at(-(self.fixed() as isize), kind);
        self.replace(value, Cell { left, right });
        value
    }

    /// How many cells are fixed.
    pub(crate) fn fixed(&self) -> usize {
        self.sizes.len()
    }

    /// The count of nodes in a fixed tree, up to 255.
    #[inline]
    pub(crate) fn size(&self, value: Value) -> u8 {
        value.fixed_index().map_or(1, |index| self.sizes[index])
    }

    /// Overwrites a cell. If it now points to a younger one, no collection may follow.
    pub(crate) fn replace(&mut self, value: Value, cell: Cell) {
        self.cells[self.origin.wrapping_add_signed(value.place())] = cell;
    }

    /// Forgets every cell that is not fixed.
    pub(crate) fn clear(&mut self) {
        self.cells.truncate(self.origin);
        if self.old > NURSERY {
            self.cells.shrink_to(self.origin + 2 * NURSERY);
            self.survivors = Vec::new();
        }
        (self.old, self.live) = (0, 0);
    }

    /// Collects if it is time to, and says whether the roots and what they reach fit the limit.
    pub(crate) fn tidy(&mut self, roots: &mut [Value], limit: usize) -> bool {
        let stack = size_of_val(roots);
        let bytes = |cells: usize| cells * size_of::<Cell>() + stack;
        // A deep stack is scanned less often, so that the work for each cell stays constant.
        if self.cells.len() - self.origin - self.old >= NURSERY.max(roots.len() / 2) {
            self.collect(roots);
        }
        let crowded = bytes(self.old) > limit && (self.old > self.live + self.live / 8 || bytes(self.live) > limit);
        if crowded || self.old > 2 * self.live + 4 * NURSERY + roots.len() {
            self.old = 0;
            self.collect(roots);
            self.live = self.old;
        }
        bytes(self.live) <= limit
    }

    /// Keeps the young cells that the roots reach, and makes them old.
    fn collect(&mut self, roots: &mut [Value]) {
        for root in roots {
            *root = self.rescue(*root);
        }
        let mut scanned = 0;
        while let Some(&Cell { left, right }) = self.survivors.get(scanned) {
            let (left, right) = (self.rescue(left), self.rescue(right));
            let cell = &mut self.survivors[scanned];
            (cell.left, cell.right) = (left, right);
            scanned += 1;
        }
        self.cells.truncate(self.origin + self.old);
        self.old += self.survivors.len();
        self.cells.append(&mut self.survivors);
    }

    #[inline]
    fn rescue(&mut self, value: Value) -> Value {
        if !matches!(value.kind(), STEM | FORK) || value.place() < self.old as isize {
            return value;
        }
        let cell = &mut self.cells[self.origin + value.place() as usize];
        if cell.right != MOVED {
            let moved = Value::at((self.old + self.survivors.len()) as isize, value.kind());
            self.survivors.push(*cell);
            (cell.left, cell.right) = (moved, MOVED);
        }
        cell.left
    }
}
