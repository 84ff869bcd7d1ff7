/* Findings as a command's outcome: its text or JSON, and its exit status. */
#pragma once

#include "analysis/findings/findings.h"
#include "cli/command.h"

/*
 * Takes the findings of runs that were just made, and fails if they call for that. If the rounds
 * were cut short, that error is taken too, and is the outcome whatever the findings say.
 */
bool present_outcome(Invocation *call, Findings *findings, GError *cut_short, GError **err);
/* Takes the findings, but looking at a record succeeds unless a gate is asked for now. */
bool present_record(Invocation *call, Findings *findings, GError **err);
/* Whether the command line has a gate, whatever the record's plan has. */
bool is_gated(const Invocation *call);
