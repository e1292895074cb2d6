"""The built-in recogniser.

`recogniser` checks what a runner heard. There are two runners: `fitted`, which is ours and is the
cheapest on a CPU, and `ctranslate`, for GPUs and for models that are only in that form.
"""
