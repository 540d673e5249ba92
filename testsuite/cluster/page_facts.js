// What a reader sees on the page of a result, for page.bats. Amounts are read
// off the screen, by the plots' own axes.
(() => {
	const MOST_READ = 4; // queues whose plots are read
	const all = (selector, within = document) => [...within.querySelectorAll(selector)];
	const texts = (selector, within) => all(selector, within).map(e => e.textContent);
	const box = element => element.getBoundingClientRect();
	const number = text => Number(text.replaceAll(',', ''));

	// The top edge of some areas, in the middle of each step
	const readAreas = (plot, selector) => {
		const rules = all('.rule', plot).map(rule => box(rule).top);
		const top = number(texts('.amount', plot).at(-1));
		const data = plot.querySelector('svg'), view = data.viewBox.baseVal;
		const areas = all(selector, data), toScreen = areas[0].getScreenCTM();
		return Array.from({ length: Math.round(view.width) }, (_, step) => {
			let outside = 0, inside = view.height;
			while (inside - outside > 0.5) {
				const y = (outside + inside) / 2;
				if (areas.some(area => area.isPointInFill({ x: step + 0.5, y })))
					inside = y;
				else
					outside = y;
			}
			const y = toScreen.d * inside + toScreen.f;
			return top * (rules[0] - y) / (rules[0] - rules.at(-1));
		});
	};

	// The share of a bar that each class of delay takes
	const readSpread = bar => [0, 1, 2, 3, 4, 5, 6].map(index =>
		all(`.delay${index}`, bar).reduce((sum, e) => sum + box(e).width, 0) / box(bar).width);

	const readFigure = figure => {
		const plot = figure.querySelector('.timeplot');
		const values = texts('dd', figure);
		return {
			width: box(plot).width,
			height: box(plot).height,
			unit: plot.querySelector('.unit').textContent,
			times: texts('.time', plot),
			top: number(texts('.amount', plot).at(-1)),
			used: readAreas(plot, '.used, .borrowed'),
			guaranteed: plot.querySelector('.unused') && readAreas(plot, '.unused'),
			spread: readSpread(figure.querySelector('.bar')),
			figures: Object.fromEntries(texts('dt', figure).map((term, i) => [term, values[i]])),
		};
	};

	const readLoss = cell => ({
		text: number(cell.querySelector('.figure').textContent),
		bar: number(texts('#lost .axis .place span').at(-1)) *
			box(cell.querySelector('rect')).width / box(cell.querySelector('.bar')).width,
	});

	const read = all('article').slice(0, MOST_READ);
	const stickOut = (elements, edge) => elements.filter(e => box(e).right > edge + 1);
	const screen = document.documentElement;

	return {
		text: document.body.textContent,
		sections: texts('h2'),
		tags: [...new Set(all('*').map(e => e.localName))].sort(),
		handlers: all('*').flatMap(e => e.getAttributeNames()).filter(name => name.startsWith('on')),
		broken_links: all('a').map(a => a.getAttribute('href')).filter(
			href => href[0] != '#' || !document.getElementById(href.slice(1))),
		overflowing: [
			...(screen.scrollWidth > screen.clientWidth ? [screen] : []),
			...all('.scroll').filter(e => e.scrollWidth > e.clientWidth),
			...read.flatMap(queue => stickOut(all('text, dd', queue), box(queue).right)),
		].map(e => e.outerHTML.slice(0, 200)),
		figures: Object.fromEntries(all('.figures tbody tr').map(
			row => [row.firstElementChild.textContent, texts('td', row)])),
		spreads: all('#delays .total .bar').map(readSpread),
		losses: all('#lost .total .cell').map(readLoss),
		worst: all('.jobs tbody tr').map(row => texts('td', row).slice(0, 3)),
		index: all('.index a').map(a => [a.textContent,
			document.getElementById(a.hash.slice(1)).querySelector('h3').textContent]),
		plots: all('article .timeplot').length,
		queues: read.map(queue => ({
			name: queue.querySelector('h3').textContent,
			runs: all('figure', queue).map(readFigure),
		})),
	};
})()
