//! Several sessions as one trace, which can be rearranged without reading the logs again.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::jsonl::ScanOptions;
use super::lists::{places, ranks, transfer};
use super::mentions::Mentions;
use super::needles::Needles;
use super::session::{Session, spell_out};
use crate::client::Address;
use crate::shell::paths;
use crate::trace::{PromptKind, Quote, Source, Text, Texts, Trace};
use crate::{Error, Result};

/// The number of a session that was dropped.
const DROPPED: u32 = u32::MAX;

/// A trace, with the logs that its texts lie in.
#[derive(Default)]
pub(crate) struct Sessions {
    pub trace: Trace,
    /// Items that were cut or dropped, or that another session tells.
    untold: Trace,
    /// By their slots.
    members: BTreeMap<u32, Member>,
}

struct Member {
    session: Session,
    number: u32,
    /// The order in the whole trace of each of its ticks.
    orders: Vec<u32>,
    /// How many of them come before its cut.
    uncut: usize,
}

impl Sessions {
    /// Reads one log of any client, from a file or a pipe.
    #[cfg(any(test, feature = "fuzzing"))]
    pub(crate) fn of_log(path: &std::path::Path, options: &ScanOptions) -> Result<Self> {
        Self::of(&Address::of_file(path), options)
    }

    pub(crate) fn of(session: &Address, options: &ScanOptions) -> Result<Self> {
        Self::open(std::slice::from_ref(session), options)
    }

    /// The first is the main session.
    pub(crate) fn open(addresses: &[Address], options: &ScanOptions) -> Result<Self> {
        let mut sessions = Self::default();
        sessions.add(addresses, options).into_iter().next().map_or(Ok(sessions), Err)
    }

    /// Reads those that are not here yet, and gives them the next numbers. All orders change.
    /// Returns why some could not be read.
    pub(crate) fn add(&mut self, addresses: &[Address], options: &ScanOptions) -> Vec<Error> {
        let key = |it: &Address| {
            (it.path.canonicalize().unwrap_or_else(|_| it.path.clone()), it.id_in_file().to_owned())
        };
        // A file that is named without an id adds nothing once a session of it is here.
        let read = self.trace.sources().map(|it| key(&it.address()));
        let mut known: FxHashSet<_> =
            read.flat_map(|(path, id)| [(path.clone(), String::new()), (path, id)]).collect();
        let slots = self.members.last_key_value().map_or(0, |(last, _)| last + 1)..;
        let new: Vec<_> = slots.zip(addresses.iter().filter(|it| known.insert(key(it)))).collect();
        let read = |&(slot, address): &(u32, &Address)| {
            Ok((slot, Session::read(address, slot, *options)?))
        };
        // Starting threads would take longer than reading one small log.
        let read: Vec<Result<_>> = match &new[..] {
            [only] => vec![read(only)],
            all => all.par_iter().map(read).collect(),
        };
        let mut errors = Vec::new();
        for result in read {
            match result {
                Ok((slot, (session, trace))) => self.join(slot, session, trace),
                Err(error) => errors.push(error),
            }
        }
        if self.members.len() > 1 {
            self.order_by_time();
            self.retell();
        }
        errors
    }

    /// Puts a session's items after all others, for [`Self::retell`] to bring in.
    fn join(&mut self, slot: u32, session: Session, mut trace: Trace) {
        let (first, uncut) = (self.order_count() as u32, session.ticks.len());
        let mut number = 0;
        if self.members.is_empty() {
            self.trace = trace;
        } else {
            number = self.trace.others.last().map_or(0, |last| last.number) + 1;
            places(&mut trace)
                .for_each(|(session, order)| (*session, *order) = (number, first + *order));
            transfer(&mut trace, &mut self.untold, |_| true);
            self.trace.others.push(Source { number, ..trace.source });
        }
        let orders = (first..).take(uncut).collect();
        self.members.insert(slot, Member { session, number, orders, uncut });
    }

    fn order_count(&self) -> usize {
        self.members.values().map(|member| member.orders.len()).sum()
    }

    fn order_by_time(&mut self) {
        let mut times = vec![0; self.order_count()];
        for Member { session, orders, .. } in self.members.values() {
            orders
                .iter()
                .zip(&session.ticks)
                .for_each(|(&order, tick)| times[order as usize] = tick.time);
        }
        let new_order = ranks(times.into_iter());
        let of_items =
            places(&mut self.trace).chain(places(&mut self.untold)).map(|(_, order)| order);
        for order in of_items.chain(self.members.values_mut().flat_map(|member| &mut member.orders))
        {
            *order = new_order.get(*order as usize).copied().unwrap_or(*order);
        }
    }

    /// Keeps only these sessions, each under its new number. One of them must become 0.
    pub(crate) fn arrange(&mut self, old_and_new: impl IntoIterator<Item = (u32, u32)>) {
        let new: FxHashMap<_, _> = old_and_new.into_iter().collect();
        let mut sources = std::mem::take(&mut self.trace.others);
        sources.push(std::mem::take(&mut self.trace.source));
        let numbers =
            (places(&mut self.trace).chain(places(&mut self.untold)).map(|(session, _)| session))
                .chain(self.members.values_mut().map(|member| &mut member.number))
                .chain(sources.iter_mut().map(|source| &mut source.number));
        numbers.for_each(|number| *number = new.get(number).copied().unwrap_or(DROPPED));
        sources.sort_by_key(|source| source.number);
        let mut kept = sources.into_iter().filter(|source| source.number != DROPPED);
        self.trace.source = kept.next().unwrap_or_default();
        self.trace.others = kept.collect();
        debug_assert_eq!(self.trace.source.number, 0, "a trace has a main session");
        self.retell();
    }

    /// Leaves out all that each of these sessions did after its order.
    pub(crate) fn cut(&mut self, last_orders: &FxHashMap<u32, u32>) {
        for member in self.members.values_mut() {
            if let Some(last) = last_orders.get(&member.number) {
                member.uncut = member.orders.partition_point(|order| order <= last);
            }
        }
        self.retell();
    }

    /// Of the copies of a record, the session with the lowest number tells its own.
    fn retell(&mut self) {
        let mut members: Vec<_> = self.members.values().filter(|it| it.number != DROPPED).collect();
        members.sort_by_key(|member| member.number);
        let (mut told, mut seen) = (vec![false; self.order_count()], FxHashSet::default());
        for (index, Member { session, orders, uncut, .. }) in members.iter().enumerate() {
            let identities = session.ticks[..*uncut].iter().map(|tick| tick.identity);
            for (identity, &order) in identities.clone().zip(orders) {
                told[order as usize] = !seen.contains(&identity);
            }
            if index + 1 < members.len() {
                seen.extend(identities.filter(|&identity| identity != 0));
            }
        }
        let is_told = |order: u32| told.get(order as usize).is_none_or(|&told| told);
        transfer(&mut self.trace, &mut self.untold, |order| !is_told(order));
        transfer(&mut self.untold, &mut self.trace, is_told);

        // A turn that goes on differently in a fork has its prompt there too.
        if !self.untold.prompts.is_empty() {
            let turns: FxHashSet<_> =
                self.trace.steps().map(|it| (it.id.session, it.turn)).collect();
            let openers = self.untold.prompts.iter().filter(|it| {
                it.kind != PromptKind::Answer && turns.contains(&(it.step.id.session, it.step.turn))
            });
            let openers: FxHashSet<_> = openers.map(|prompt| prompt.step.order).collect();
            transfer(&mut self.untold, &mut self.trace, |order| openers.contains(&order));
        }
    }

    /// Moves a session's paths from each old folder onto its new one. The deepest old one counts.
    pub(crate) fn rebase(&mut self, session: u32, moves: &[(String, String)]) {
        let moved = |path: &str| {
            let under =
                moves.iter().filter_map(|(old, new)| Some((new, paths::within(old, path)?)));
            let (new, rest) = under.min_by_key(|(_, rest)| rest.len())?;
            Some(if rest.is_empty() { new.clone() } else { format!("{new}/{rest}") })
        };
        let mut known = FxHashMap::default();
        let mut update = |path: &mut Arc<str>| {
            let new = known.entry(path.clone()).or_insert_with(|| moved(path).map(Arc::from));
            *path = new.clone().unwrap_or_else(|| path.clone());
        };
        // Commands share their effects. The old ones are held, so that no address is used again.
        let mut effects = FxHashMap::default();
        for trace in [&mut self.trace, &mut self.untold] {
            let sources = std::iter::once(&mut trace.source).chain(&mut trace.others);
            sources
                .filter(|it| it.number == session)
                .flat_map(|it| &mut it.cwd)
                .for_each(&mut update);
            trace
                .edits
                .iter_mut()
                .filter(|it| it.step.id.session == session)
                .for_each(|it| update(&mut it.path));
            trace
                .reads
                .iter_mut()
                .filter(|it| it.session == session)
                .for_each(|it| update(&mut it.path));
            for command in trace.commands.iter_mut().filter(|it| it.step.id.session == session) {
                update(&mut command.cwd);
                let old = command.effects.clone();
                let entry = effects.entry(Arc::as_ptr(&old));
                command.effects =
                    entry.or_insert_with(|| (Arc::new(old.with_paths(&moved)), old)).0.clone();
            }
        }
    }

    /// The trace, and the items that were cut from it.
    pub(crate) fn all_items(&self) -> [&Trace; 2] {
        [&self.trace, &self.untold]
    }

    /// Which of these quotes hold the words. `test` says which passages around them matter.
    pub(crate) fn mentions(
        &self,
        words: &[&str],
        mut quotes: Vec<&Quote>,
        test: &(dyn Fn(String) -> bool + Sync),
    ) -> Mentions {
        quotes.retain(|quote| self.members[&quote.slot].number != DROPPED);
        let kept = self.members.values().filter(|member| member.number != DROPPED);
        // An output in a side file is found by the record that names the file.
        let needles = LazyCell::new(|| Needles::new(words.iter().copied()));
        let names: Vec<_> =
            kept.flat_map(|it| it.session.side_files_with(|bytes| needles.is_in(bytes))).collect();
        let words: Vec<_> = words.iter().copied().chain(names.iter().map(String::as_str)).collect();
        Mentions::of(&words, quotes, &|quote| self.session_of(quote).logs.file(quote.log), test)
    }

    fn session_of(&self, quote: &Quote) -> &Session {
        &self.members[&quote.slot].session
    }
}

impl Texts for Sessions {
    fn read(&self, text: &Text) -> String {
        spell_out(text, &|quote| self.session_of(quote).quoted(quote))
    }
}
