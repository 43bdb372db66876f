"""A trace's answers from compiled code, for a run that would keep the interpreter too long.

The JIT is tens of times quicker than the interpreter, but it keeps nothing: it runs a few lanes at
a time, and only their results come out. So each question adds a few ops to the program, which note
the answer on the way. That is called instrumentation, and profilers work the same way.

    probes.py    adds ops, slots and tables to a program, and runs it
    survey.py    the flow: which op each step of the whole batch is
    leap.py      the whole machine at some step, and so its masks and values
    tallies.py   how often each lane ran some ops, and what it held when it last did
    warps.py     how often each small group of lanes issues each op
"""
