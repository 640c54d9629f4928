//! What a checkpoint says besides its tensors, read from the opcodes of its pickle.

use repugnant_pickle::{ops::PickleOp, parsers::parse_op};
use std::collections::HashMap;
use std::io::{Cursor, Read};

#[derive(Default)]
pub(crate) struct Arguments {
    pub(crate) name: Option<String>,
    pub(crate) h: Option<f64>,
    pub(crate) nonlinearity: Option<String>,
    pub(crate) loss_type: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Text(&'a str),
    Number(f64),
    Activation(&'a str),
    /// The end of an object's attributes.
    Built,
    Other,
}

/// What each opcode of protocol 2, which `torch.save` writes, pushes, with the texts that the pickle remembers put back.
fn tokens(mut rest: &[u8]) -> impl Iterator<Item = Token<'_>> {
    let (mut memo, mut last) = (HashMap::new(), Token::Other);
    let opcodes = std::iter::from_fn(move || {
        let (after, opcode) = parse_op::<()>(rest).ok()?;
        Some((opcode, &std::mem::replace(&mut rest, after)[1..]))
    });
    opcodes.filter_map(move |(opcode, operand)| {
        let mut remember = |index: u32| {
            memo.extend(matches!(last, Token::Text(_)).then_some((index, last)));
            None
        };
        last = match opcode {
            PickleOp::BINPUT(index) => return remember(index.into()),
            PickleOp::LONG_BINPUT(index) => return remember(index),
            PickleOp::BINGET(index) => *memo.get(&index.into()).unwrap_or(&Token::Other),
            PickleOp::LONG_BINGET(index) => *memo.get(&index).unwrap_or(&Token::Other),
            PickleOp::BINUNICODE(text) => Token::Text(text),
            // A pickle's floats are big-endian, and the parser reads them as little-endian.
            PickleOp::BINFLOAT(_) => Token::Number(f64::from_be_bytes(*operand.first_chunk()?)),
            PickleOp::BININT1(number) => Token::Number(number.into()),
            PickleOp::GLOBAL("torch.nn.modules.activation", name) => Token::Activation(name),
            PickleOp::BUILD => Token::Built,
            _ => Token::Other,
        };
        Some(last)
    })
}

/// The pickle of a checkpoint. It is empty for any other file.
pub(crate) struct Pickle(Vec<u8>);

impl Pickle {
    pub(crate) fn of(checkpoint: &[u8]) -> Self {
        let read = || {
            let mut archive = zip::ZipArchive::new(Cursor::new(checkpoint)).ok()?;
            let (mut pickle, entries) = (Vec::new(), archive.len());
            let is_pickle = |index: &usize| {
                archive.by_index_raw(*index).is_ok_and(|entry| entry.name_raw().ends_with(b"/data.pkl"))
            };
            let index = (0..entries).find(is_pickle)?;
            archive
                .by_index(index)
                .ok()?
                .take(pytorch_reader::MAX_PICKLE_SIZE)
                .read_to_end(&mut pickle)
                .ok()?;
            Some(pickle)
        };
        Self(read().unwrap_or_default())
    }

    /// The activations of a module that was saved whole.
    pub(crate) fn activations(&self) -> impl Iterator<Item = String> {
        tokens(&self.0)
            .filter_map(|token| if let Token::Activation(name) = token { Some(name.into()) } else { None })
    }

    /// The keys of weights, in the order in which they were saved.
    pub(crate) fn weight_keys(&self) -> Vec<&str> {
        let texts =
            tokens(&self.0).filter_map(|token| if let Token::Text(text) = token { Some(text) } else { None });
        texts.filter(|text| text.ends_with(".weight")).collect()
    }

    /// The object `args` of a reference checkpoint.
    pub(crate) fn arguments(&self) -> Arguments {
        let from_args = tokens(&self.0).skip_while(|token| *token != Token::Text("args"));
        let attributes: Vec<_> = from_args.take_while(|token| *token != Token::Built).take(10_000).collect();
        let value = |key| attributes.windows(2).find(|pair| pair[0] == Token::Text(key)).map(|pair| pair[1]);
        let text = |key| {
            if let Token::Text(text) = value(key)? { Some(text.chars().take(60).collect()) } else { None }
        };
        Arguments {
            name: text("name"),
            h: value("h").and_then(|token| if let Token::Number(h) = token { Some(h) } else { None }),
            nonlinearity: text("nonlinearity"),
            loss_type: text("loss_type"),
        }
    }
}
