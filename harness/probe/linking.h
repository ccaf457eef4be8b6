// Makes the probe for a PTX subject, by joining its file to a probe that is PTX already.
#pragma once

#include "probe/probe.h"

namespace atomcheck::probe {

// A file or a call that does not fit gives a probe with an error.
Probe link_probe(const Subject& subject, Purpose purpose);

}  // namespace atomcheck::probe
