#include "framehouse/matrix.h"

Matrix *
matrix_new(size_t rows, size_t columns)
{
	Matrix *matrix = g_malloc0(sizeof(Matrix) + rows * columns * sizeof(double));

	matrix->rows = rows;
	matrix->columns = columns;
	return matrix;
}

static GArray *
known_cells_apart(const double *first, size_t count, size_t stride)
{
	GArray *values = g_array_sized_new(FALSE, FALSE, sizeof(double), (guint)count);
	guint known = 0;

	g_array_set_size(values, (guint)count);
	for (size_t i = 0; i < count; i++)
		if (!isnan(first[i * stride]))
			reals_data(values)[known++] = first[i * stride];
	return g_array_set_size(values, known);
}

GArray *
known_cells(const double *cells, size_t count)
{
	return known_cells_apart(cells, count, 1);
}

GArray *
matrix_row_values(const Matrix *matrix, size_t row)
{
	return known_cells(matrix_row(matrix, row), matrix->columns);
}

GArray *
matrix_column_values(const Matrix *matrix, size_t column)
{
	return known_cells_apart(&matrix->cells[column], matrix->rows, matrix->columns);
}

double
dot_product(const double *a, const double *b, size_t count)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += a[i] * b[i];
	return sum;
}

Matrix *
matrix_row_products(const Matrix *a, const Matrix *b)
{
	Matrix *products = matrix_new(a->rows, b->rows);

	for (size_t i = 0; i < a->rows; i++)
		for (size_t j = 0; j < b->rows; j++)
			matrix_row(products, i)[j] =
				dot_product(matrix_row(a, i), matrix_row(b, j), a->columns);
	return products;
}

static void
add_multiple(double *restrict to, const double *restrict from, double factor, size_t count)
{
	for (size_t i = 0; i < count; i++)
		to[i] += factor * from[i];
}

Matrix *
matrix_second_moments(const Matrix *samples)
{
	Matrix *moments = matrix_new(samples->columns, samples->columns);

	for (size_t row = 0; row < samples->rows; row++) {
		const double *sample = matrix_row(samples, row);

		for (size_t i = 0; i < samples->columns; i++)
			add_multiple(matrix_row(moments, i), sample,
				     sample[i] / (double)samples->rows, samples->columns);
	}
	return moments;
}

/* Gauss-Jordan elimination, which needs no pivoting on such a matrix. */
void
matrix_invert(Matrix *matrix)
{
	const size_t size = matrix->rows;

	for (size_t k = 0; k < size; k++) {
		double *pivot_row = matrix_row(matrix, k);
		double pivot = pivot_row[k];

		pivot_row[k] = 1;
		for (size_t j = 0; j < size; j++)
			pivot_row[j] /= pivot;
		for (size_t i = 0; i < size; i++) {
			double *row = matrix_row(matrix, i);
			double factor = row[k];

			if (i == k)
				continue;
			row[k] = 0;
			add_multiple(row, pivot_row, -factor, size);
		}
	}
}
