//! A pickle as a graph of inert nodes. Calls are recorded, and never made.

use repugnant_pickle::{ops::PickleOp, parsers::parse_op};
use std::collections::HashMap;

/// A long history of losses has a million. This many take about half a gigabyte.
const MOST_OPCODES: usize = 10_000_000;

/// A node's place in its pickle.
pub(crate) type Id = usize;

pub(crate) enum Node<'a> {
    Text(&'a str),
    Bytes(&'a [u8]),
    Number(f64),
    /// A class or a function: its module, and its name.
    Global(&'a str, &'a str),
    Object(Object),
    Other,
}

/// A container, or what a call would give.
#[derive(Default)]
pub(crate) struct Object {
    /// What is called, and the tuple of its arguments.
    pub(crate) call: Option<(Id, Id)>,
    /// The elements, or the keys and values in turn.
    pub(crate) items: Vec<Id>,
    /// Usually the dict of its attributes.
    pub(crate) state: Option<Id>,
}

#[derive(Default)]
pub(crate) struct Pickle<'a> {
    pub(crate) nodes: Vec<Node<'a>>,
    stack: Vec<Id>,
    marks: Vec<usize>,
    memo: HashMap<u32, Id>,
}

impl<'a> Pickle<'a> {
    /// Reads one pickle of any protocol from the start of `bytes`, and gives its root.
    pub(crate) fn read(bytes: &mut &'a [u8]) -> Option<(Self, Id)> {
        let mut pickle = Self::default();
        for _ in 0..MOST_OPCODES {
            let (rest, opcode) = parse_op::<()>(bytes).ok()?;
            *bytes = rest;
            if matches!(opcode, PickleOp::STOP) {
                return pickle.stack.pop().map(|root| (pickle, root));
            }
            pickle.follow(opcode)?;
        }
        None
    }

    fn take(&mut self, count: usize) -> Option<Vec<Id>> {
        Some(self.stack.split_off(self.stack.len().checked_sub(count)?))
    }

    fn take_marked(&mut self) -> Option<Vec<Id>> {
        let mark = self.marks.pop()?;
        self.take(self.stack.len().checked_sub(mark)?)
    }

    fn top(&mut self) -> Option<&mut Object> {
        if let Node::Object(object) = &mut self.nodes[*self.stack.last()?] { Some(object) } else { None }
    }

    fn remember(&mut self, key: u32) -> Option<()> {
        self.memo.insert(key, *self.stack.last()?);
        Some(())
    }

    fn recall(&mut self, key: u32) -> Option<()> {
        self.stack.push(*self.memo.get(&key)?);
        Some(())
    }

    /// Follows an opcode that makes no new node, and hands the others on.
    fn follow(&mut self, opcode: PickleOp<'a>) -> Option<()> {
        use PickleOp::*;
        match opcode {
            // A storage's id stands for the storage.
            PROTO(_) | FRAME(_) | BINPERSID => {}
            MARK => self.marks.push(self.stack.len()),
            POP => drop(self.take(1)?),
            POP_MARK => drop(self.take_marked()?),
            PUT(key) => self.remember(key.parse().ok()?)?,
            BINPUT(key) => self.remember(key.into())?,
            LONG_BINPUT(key) => self.remember(key)?,
            MEMOIZE => self.remember(self.memo.len() as u32)?,
            GET(key) => self.recall(key.parse().ok()?)?,
            BINGET(key) => self.recall(key.into())?,
            LONG_BINGET(key) => self.recall(key)?,
            APPEND | SETITEM | APPENDS | SETITEMS | ADDITEMS => {
                let items = match opcode {
                    APPEND => self.take(1),
                    SETITEM => self.take(2),
                    _ => self.take_marked(),
                };
                self.top()?.items.extend(items?);
            }
            BUILD => {
                let state = self.stack.pop()?;
                self.top()?.state = Some(state);
            }
            _ => {
                let node = self.node(opcode)?;
                self.stack.push(self.nodes.len());
                self.nodes.push(node);
            }
        }
        Some(())
    }

    fn node(&mut self, opcode: PickleOp<'a>) -> Option<Node<'a>> {
        use PickleOp::*;
        let holding = |items| Node::Object(Object { items, ..Object::default() });
        Some(match opcode {
            BINUNICODE(text) | BINUNICODE8(text) | SHORT_BINUNICODE(text) | UNICODE(text) => Node::Text(text),
            // Python 2 has one type for text and bytes.
            BINSTRING(bytes) | SHORT_BINSTRING(bytes) => {
                str::from_utf8(bytes).map_or(Node::Bytes(bytes), Node::Text)
            }
            BINBYTES(bytes) | SHORT_BINBYTES(bytes) | BINBYTES8(bytes) | BYTEARRAY8(bytes) => {
                Node::Bytes(bytes)
            }
            // A pickle's floats are big-endian, and the parser reads them as little-endian.
            BINFLOAT(swapped) => Node::Number(f64::from_be_bytes(swapped.to_le_bytes())),
            BININT(number) => Node::Number(number.into()),
            BININT1(number) => Node::Number(number.into()),
            BININT2(number) => Node::Number(number.into()),
            INT(digits) | FLOAT(digits) => Node::Number(digits.parse().ok()?),
            NEWTRUE | NEWFALSE => Node::Number(matches!(opcode, NEWTRUE).into()),
            NONE | LONG(_) | LONG1(_) | LONG4(_) | STRING(_) | PERSID(_) => Node::Other,
            GLOBAL(module, name) => Node::Global(module, name),
            STACK_GLOBAL => self
                .take(2)
                .and_then(|parts| Some(Node::Global(self.text(parts[0])?, self.text(parts[1])?)))?,
            EMPTY_DICT | EMPTY_LIST | EMPTY_TUPLE | EMPTY_SET => holding(Vec::new()),
            DICT | LIST | TUPLE | FROZENSET => holding(self.take_marked()?),
            TUPLE1 => holding(self.take(1)?),
            TUPLE2 => holding(self.take(2)?),
            TUPLE3 => holding(self.take(3)?),
            REDUCE | NEWOBJ | NEWOBJ_EX => {
                let parts = self.take(2 + usize::from(matches!(opcode, NEWOBJ_EX)))?;
                Node::Object(Object { call: Some((parts[0], parts[1])), ..Object::default() })
            }
            _ => return None,
        })
    }

    pub(crate) fn object(&self, id: Id) -> Option<&Object> {
        if let Node::Object(object) = &self.nodes[id] { Some(object) } else { None }
    }

    pub(crate) fn text(&self, id: Id) -> Option<&'a str> {
        if let Node::Text(text) = self.nodes[id] { Some(text) } else { None }
    }

    pub(crate) fn items(&self, id: Id) -> &[Id] {
        self.object(id).map_or(&[], |object| &object.items)
    }

    /// The arguments of the call that makes `id`.
    pub(crate) fn arguments(&self, id: Id) -> &[Id] {
        self.object(id).and_then(|object| object.call).map_or(&[], |(_, arguments)| self.items(arguments))
    }

    /// The module and the name of the class, or the function, that makes `id`.
    pub(crate) fn class(&self, id: Id) -> Option<(&'a str, &'a str)> {
        let global = |id: Id| {
            if let Node::Global(module, name) = self.nodes[id] { Some((module, name)) } else { None }
        };
        match global(self.object(id)?.call?.0)? {
            // How protocols 0 and 1 make an object.
            (_, "_reconstructor") => global(*self.arguments(id).first()?),
            class => Some(class),
        }
    }

    /// The entries of a dict whose keys are text, in the order in which they were saved.
    pub(crate) fn entries(&self, id: Id) -> impl Iterator<Item = (&'a str, Id)> {
        self.items(id).as_chunks().0.iter().filter_map(|&[key, value]| Some((self.text(key)?, value)))
    }

    /// The entry of a dict, or else the attribute of an object.
    pub(crate) fn get(&self, id: Id, key: &str) -> Option<Id> {
        let attributes = self.object(id)?.state.into_iter().flat_map(|state| self.entries(state));
        self.entries(id).chain(attributes).find(|(known, _)| *known == key).map(|(_, value)| value)
    }
}
