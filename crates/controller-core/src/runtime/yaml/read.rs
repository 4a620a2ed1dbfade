//! From parser events to values.
//!
//! A document is first built as a graph in which an alias shares its anchor's node. The limits are checked on that
//! graph, so an alias bomb is refused before any of it is expanded.

use std::{
    collections::{BTreeMap, HashMap},
    rc::Rc,
};

use serde_json::Value;
use serde_saphyr::granit_parser::{Event, Marker, Options, Parser, ScalarStyle};

use super::{Error, MAX_ALIASED_BYTES, MAX_ALIASED_VALUES, MAX_DEPTH, scalar};

/// Reads a text of at most one document that is not empty. Without one, the value is null.
pub fn read(text: &str) -> Result<Value, Error> {
    let mut documents = documents(text)?.into_iter();
    match (documents.next(), documents.next()) {
        (_, Some((start, _))) => Err(error(start, "a second document starts here, but only one is expected")),
        (first, None) => Ok(first.map_or(Value::Null, |(_, node)| node.expand())),
    }
}

/// Reads every document of a text, leaving out the empty ones.
pub fn read_all(text: &str) -> Result<Vec<Value>, Error> {
    Ok(documents(text)?.iter().map(|(_, node)| node.expand()).collect())
}

fn documents(text: &str) -> Result<Vec<(Marker, Rc<Node>)>, Error> {
    let mut options = Options::default();
    options.set_emit_comments(false);
    options.block_scalar_eof_without_line_feed = true;

    let mut graph = Graph::default();
    for event in Parser::new_from_str_with_options(text.trim_start_matches('\u{feff}'), options) {
        let (event, span) = event.map_err(|refusal| error(*refusal.marker(), refusal.info()))?;
        graph.take(event, span.start)?;
    }
    Ok(graph.documents)
}

fn error(at: Marker, problem: impl Into<String>) -> Error {
    Error { line: at.line(), column: at.col() + 1, problem: problem.into() }
}

struct Node {
    shape: Shape,
    size: Size,
}

enum Shape {
    Scalar(Value),
    /// A bare `<<`.
    MergeKey,
    List(Vec<Rc<Node>>),
    Map(BTreeMap<String, Rc<Node>>),
}

/// What a node comes to once expanded.
#[derive(Clone, Copy, Default)]
struct Size {
    values: usize,
    bytes: usize,
    depth: usize,
}

impl Size {
    fn plus(self, other: Self) -> Self {
        Self { values: self.values + other.values, bytes: self.bytes + other.bytes, depth: self.depth.max(other.depth) }
    }
}

impl Node {
    fn expand(&self) -> Value {
        match &self.shape {
            Shape::Scalar(value) => value.clone(),
            Shape::MergeKey => "<<".into(),
            Shape::List(items) => items.iter().map(|item| item.expand()).collect(),
            Shape::Map(entries) => entries.iter().map(|(key, value)| (key.clone(), value.expand())).collect(),
        }
    }
}

/// A list or mapping whose end is still to come. A mapping's keys and values alternate.
struct Open {
    start: Marker,
    anchor: usize,
    children: Vec<(Marker, Rc<Node>)>,
}

#[derive(Default)]
struct Graph {
    documents: Vec<(Marker, Rc<Node>)>,
    open: Vec<Open>,
    anchors: HashMap<usize, Rc<Node>>,
    aliased: Size,
}

impl Graph {
    fn take(&mut self, event: Event<'_>, at: Marker) -> Result<(), Error> {
        match event {
            Event::Scalar(text, style, anchor, tag) => {
                let bare = style == ScalarStyle::Plain;
                let shape = if bare && tag.is_none() && text == "<<" {
                    Shape::MergeKey
                } else {
                    Shape::Scalar(scalar::resolve(&text, bare, tag.as_deref()).map_err(|problem| error(at, problem))?)
                };
                self.add(at, anchor, Rc::new(Node { shape, size: Size { values: 1, bytes: text.len(), depth: 0 } }));
            }
            Event::Alias(anchor) => {
                let node = self.anchors.get(&anchor).cloned();
                let node = node.ok_or_else(|| error(at, "an alias stands inside the value that it refers to"))?;
                self.check_depth(at, node.size.depth)?;
                self.count_alias(at, node.size)?;
                self.add(at, 0, node);
            }
            Event::SequenceStart(_, anchor, _) | Event::MappingStart(_, anchor, _) => {
                self.check_depth(at, 1)?;
                self.open.push(Open { start: at, anchor, children: Vec::new() });
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Some(Open { start, anchor, children }) = self.open.pop() else { return Ok(()) };
                let inner = children.iter().fold(Size::default(), |sum, (_, child)| sum.plus(child.size));
                let size = Size { values: inner.values + 1, depth: inner.depth + 1, ..inner };
                let shape = match event {
                    Event::MappingEnd => Shape::Map(mapping(&children)?),
                    _ => Shape::List(children.into_iter().map(|(_, child)| child).collect()),
                };
                self.add(start, anchor, Rc::new(Node { shape, size }));
            }
            _ => {}
        }
        Ok(())
    }

    fn check_depth(&self, at: Marker, further: usize) -> Result<(), Error> {
        if self.open.len() + further > MAX_DEPTH {
            return Err(error(at, format!("nesting is deeper than {MAX_DEPTH} levels")));
        }
        Ok(())
    }

    fn count_alias(&mut self, at: Marker, size: Size) -> Result<(), Error> {
        self.aliased = self.aliased.plus(size);
        if self.aliased.values > MAX_ALIASED_VALUES {
            return Err(error(at, format!("aliases expand to more than {MAX_ALIASED_VALUES} values")));
        }
        if self.aliased.bytes > MAX_ALIASED_BYTES {
            return Err(error(at, format!("aliases expand to more than {MAX_ALIASED_BYTES} bytes")));
        }
        Ok(())
    }

    /// Hands a finished node to its parent. The parser numbers anchors from 1.
    fn add(&mut self, start: Marker, anchor: usize, node: Rc<Node>) {
        if anchor != 0 {
            self.anchors.insert(anchor, node.clone());
        }
        match self.open.last_mut() {
            Some(parent) => parent.children.push((start, node)),
            None if matches!(node.shape, Shape::Scalar(Value::Null)) => {}
            None => self.documents.push((start, node)),
        }
    }
}

/// The last of equal keys wins, and a key that is written out wins over a merged one.
fn mapping(children: &[(Marker, Rc<Node>)]) -> Result<BTreeMap<String, Rc<Node>>, Error> {
    let mut entries = BTreeMap::new();
    for [(at, key), (_, value)] in children.as_chunks().0 {
        let name = match &key.shape {
            Shape::Scalar(Value::String(name)) => name.clone(),
            Shape::Scalar(other) => other.to_string(),
            Shape::List(_) | Shape::Map(_) => return Err(error(*at, "a list or a mapping cannot be a key")),
            Shape::MergeKey => {
                merge(&mut entries, value).ok_or_else(|| error(*at, "<< takes a mapping or a list of mappings"))?;
                continue;
            }
        };
        entries.insert(name, value.clone());
    }
    Ok(entries)
}

fn merge(entries: &mut BTreeMap<String, Rc<Node>>, from: &Rc<Node>) -> Option<()> {
    let sources = match &from.shape {
        Shape::List(sources) => sources.as_slice(),
        _ => std::slice::from_ref(from),
    };
    for source in sources {
        let Shape::Map(merged) = &source.shape else { return None };
        for (key, value) in merged {
            entries.entry(key.clone()).or_insert_with(|| value.clone());
        }
    }
    Some(())
}
