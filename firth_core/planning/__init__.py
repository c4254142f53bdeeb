"""What happens over every 2×2 table that a study could give: power, sample size, bias and coverage."""
