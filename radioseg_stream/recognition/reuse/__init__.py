"""Audio that was heard before gets the words that it had then.

An utterance that goes to the recogniser is remembered as a *take*. `memory` finds the takes that
new audio may hold, `prints` checks every moment of them, and `recut` cuts it as they were cut.
"""
