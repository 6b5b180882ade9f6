"""Review as the last step of a count: what is still in doubt, what to look at next, and when to stop.

Each recording's candidates (`pool`) get a chance of being an episode, which learns from every verdict (`chances`).
From those follow the false alarms that may remain (`false_alarms`), each animal's total (`totals`), and the order in
which a person should look (`queue`). Nothing here reads an animal's group.
"""
