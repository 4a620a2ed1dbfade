//! Which release of NVIDIA's driver the daemons come from.

use std::fmt;
use std::str::FromStr;

/// The releases whose daemons know different feature gates, oldest first. The driver's numbers went from v25.12 to v0.4.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Release {
    V25_8,
    V25_12,
    V0_4,
    Newer,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected v25.8, v25.12, v0.4 or a later release of the DRA driver, such as v0.4.1")]
pub struct UnknownRelease;

impl Release {
    /// What an image's tag says, if anything.
    pub fn of_image(image: &str) -> Option<Self> {
        let name = image.split('@').next()?.rsplit('/').next()?;
        name.split_once(':')?.1.parse().ok()
    }
}

impl FromStr for Release {
    type Err = UnknownRelease;

    /// Only the first two numbers count, so `v25.12.0-ubi9` and `0.5.0-dev` are understood.
    fn from_str(version: &str) -> Result<Self, UnknownRelease> {
        let mut numbers =
            version.strip_prefix('v').unwrap_or(version).split(['.', '-', '+', '_']).map(str::parse::<u8>);
        let has_dot = version.split(['-', '+', '_']).next().is_some_and(|core| core.contains('.'));
        match (numbers.next(), numbers.next()) {
            (Some(Ok(major)), Some(Ok(minor))) if has_dot => match (major, minor) {
                (25, 8) => Ok(Self::V25_8),
                (25, 12) => Ok(Self::V25_12),
                (0, 4) => Ok(Self::V0_4),
                (0, ..4) | (24 | 25, _) => Err(UnknownRelease),
                _ => Ok(Self::Newer),
            },
            _ => Err(UnknownRelease),
        }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::V25_8 => "v25.8",
            Self::V25_12 => "v25.12",
            Self::V0_4 => "v0.4",
            Self::Newer => "a release after v0.4",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Release::{self, *};

    #[test]
    fn only_a_tag_that_is_a_version_names_a_release() {
        for (image, release) in [
            ("example.com/driver:v25.8.1", Some(V25_8)),
            ("example.com:5000/driver:v25.12.0-ubi9@sha256:0.5", Some(V25_12)),
            ("driver:0.4.1", Some(V0_4)),
            ("driver:v0.5.0-dev", Some(Newer)),
            ("driver:v0.40", Some(Newer)),
            ("driver:v1.0.0", Some(Newer)),
            ("driver:v25.3.2", None),
            ("driver:2026.08.07", None),
            ("driver:1-2", None),
            ("driver:v1", None),
            ("driver:latest", None),
            ("example.com:25.12/driver", None),
            ("driver@sha256:25.12", None),
        ] {
            assert_eq!(Release::of_image(image), release, "{image}");
        }
    }
}
