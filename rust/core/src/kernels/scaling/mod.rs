//! Reading a dimension off a log-log curve.
