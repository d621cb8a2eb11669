"""What a grading gives back: the gradebook, feedback, the review list and the uploads."""
