"""The tour: its menu, the words of a lesson, and the exhibits that a step can show."""
