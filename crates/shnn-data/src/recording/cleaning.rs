/// The stages that turn trajectories into stretches of free motion, in their order. By default all run.
///
/// Whatever is skipped, a unit of degrees is converted, named angles are unwrapped, a long pause
/// ends a stretch, and momenta that were not measured are estimated.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cleaning {
    /// Spreads rows that were stamped in bursts over a regular clock.
    pub bursts: bool,
    /// Notices from their motion the angles that were not named, and angles in degrees.
    pub angles: bool,
    /// Leaves out a row that is the same as the last.
    pub repeats: bool,
    /// Puts rounded or jittering stamps on a regular clock.
    pub clock: bool,
    /// Leaves out a tracker's glitches, and ends a stretch at a jump.
    pub glitches: bool,
    /// Leaves out the rows before a release and after a stop.
    pub rests: bool,
}

impl Cleaning {
    /// For rows that are known to be sound, such as a simulation's.
    pub const NONE: Self =
        Self { bursts: false, angles: false, repeats: false, clock: false, glitches: false, rests: false };
}

impl Default for Cleaning {
    fn default() -> Self {
        Self { bursts: true, angles: true, repeats: true, clock: true, glitches: true, rests: true }
    }
}
