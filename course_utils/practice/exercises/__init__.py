"""What each exercise is checked against: `lesson_NN.py` for lesson NN."""
