"""The attenuation study: data sets, training runs, their leaderboard and SHAP."""
