//! Works out from the operators of a script what its exit status says of each stage.

use super::syntax::Join;
use super::{Reach, Standing};

/// How likely a command is to be the one that fails.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Risk {
    /// `cd`, `echo`, `tail`, `sed -i`.
    #[default]
    Slight,
    /// `git pull`, `ls`, `cp`.
    Some,
    /// Checks, conditions and unfamiliar programs.
    High,
}

/// A stage, as far as the flow of control goes.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub risk: Risk,
    pub join: Join,
    pub options: ShellOptions,
}

#[derive(Clone, Copy, Default)]
pub(super) struct ShellOptions {
    pub errexit: bool,
    pub pipefail: bool,
}

impl Standing {
    /// Nothing follows from the exit status.
    pub(super) const UNTOLD: Self =
        Self { reach: Reach::Always, masked: true, shared: true, outlived: false };
    pub(super) const DOUBTFUL: Self = Self { reach: Reach::Maybe, ..Self::UNTOLD };

    /// Takes on the standing of the group that the command is in.
    pub(super) fn nest_in(&mut self, outer: Self) {
        self.reach = self.reach.max(outer.reach);
        self.masked |= outer.masked;
        self.shared |= outer.shared;
        self.outlived |= outer.outlived;
    }
}

pub(super) fn standings(links: &[Link]) -> Vec<Standing> {
    let mut standings = vec![Standing::default(); links.len()];
    let decides = look_ahead(links, &mut standings);
    look_back(links, &decides, &mut standings);
    standings
}

impl Link {
    /// Whether the line goes on to its next pipeline only if this one succeeds.
    fn guards(self) -> bool {
        self.join == Join::And || (self.join == Join::Then && self.options.errexit)
    }

    /// Whether the pipeline that it is in forgets its status.
    fn is_piped_away(self) -> bool {
        self.join == Join::Pipe && !self.options.pipefail
    }
}

/// Weighs what follows each stage. Returns for each whether its pipeline's failure fails the line.
fn look_ahead(links: &[Link], standings: &mut [Standing]) -> Vec<bool> {
    let mut decides = vec![true; links.len()];
    let (mut deciding, mut later_risk) = (true, Risk::Slight);
    for (index, link) in links.iter().enumerate().rev() {
        let is_last = index + 1 == links.len() && link.join != Join::Background;
        deciding &= is_last || link.guards() || link.join == Join::Pipe;
        decides[index] = deciding;
        let masked = !deciding || link.is_piped_away();
        standings[index].masked = masked;
        standings[index].shared = masked || later_risk > Risk::Slight;
        standings[index].outlived = masked || later_risk == Risk::High;
        if !link.is_piped_away() {
            later_risk = later_risk.max(link.risk);
        }
    }
    decides
}

/// Weighs what had to succeed, or to fail, for each stage to run.
fn look_back(links: &[Link], decides: &[bool], standings: &mut [Standing]) {
    let (mut guard_risk, mut pipeline_risk) = (Risk::Slight, Risk::Slight);
    let mut is_fallback = false;
    for ((link, standing), &decides) in links.iter().zip(standings).zip(decides) {
        standing.shared |= is_fallback || guard_risk.max(pipeline_risk) > Risk::Slight;
        standing.reach = match guard_risk {
            _ if is_fallback => Reach::Maybe,
            Risk::Slight => Reach::Always,
            Risk::High if !decides => Reach::Maybe,
            _ => Reach::OnSuccess,
        };
        if !link.is_piped_away() {
            pipeline_risk = pipeline_risk.max(link.risk);
        }
        if link.join != Join::Pipe {
            guard_risk = if link.guards() { guard_risk.max(pipeline_risk) } else { Risk::Slight };
            is_fallback = link.join == Join::Or || (is_fallback && link.join == Join::And);
            pipeline_risk = Risk::Slight;
        }
    }
}
