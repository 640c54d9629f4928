use std::{cell::RefCell, collections::VecDeque, rc::Rc};

/// A scene asks for two values of one kind at most, such as a mechanism's orbits and a section's.
/// Two more let a reader go back and forth between views.
const KEPT: usize = 4;

/// The latest few values of one kind, each under what it was worked out for.
pub struct Memo<K, V>(RefCell<VecDeque<(K, Rc<V>)>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: PartialEq, V> Memo<K, V> {
    /// The value for `key`, if it is kept.
    pub fn get(&self, key: &K) -> Option<Rc<V>> {
        let mut entries = self.0.borrow_mut();
        let index = entries.iter().position(|(known, _)| known == key)?;
        let entry = entries.remove(index)?;
        entries.push_front(entry);
        Some(entries[0].1.clone())
    }

    /// Keeps `value`, in place of the one that has gone unused for longest.
    pub fn insert(&self, key: K, value: V) -> Rc<V> {
        let (mut entries, value) = (self.0.borrow_mut(), Rc::new(value));
        entries.truncate(KEPT - 1);
        entries.push_front((key, value.clone()));
        value
    }

    /// The value for `key`, from `make` unless it is kept.
    pub fn get_or(&self, key: K, make: impl FnOnce() -> V) -> Rc<V> {
        self.get(&key).unwrap_or_else(|| self.insert(key, make()))
    }
}
