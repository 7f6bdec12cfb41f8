steps_needed = float(len([*"BALLOON", "end"]))
